package attrs_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/launch"
)

func randomExpression(r *rand.Rand, depth int) string {
	pick := func(list string) string { words := strings.Fields(list); return words[r.IntN(len(words))] }
	operand := func() string { return randomExpression(r, depth-1) }
	if depth <= 0 {
		if r.IntN(3) > 0 {
			return strconv.Itoa(r.IntN(34))
		}
		return pick(`0 1u 31 32 63 017 0x10 0b101 255L 7ul 3LL 5ULL 65536 2147483647 2147483648 0x80000000 4294967295 0xffffffffu
			0x7fffffffffffffff 18446744073709551615 'a' '\n' '\377' '\0' true false 1.5 2e3f 1'024 sizeof(long) sizeof(short) __alignof__(long) int{7} char{300}`)
	}
	switch r.IntN(12) {
	case 0:
		return pick("- + ~ !") + " " + operand()
	case 1:
		return "(" + strings.ReplaceAll(pick("int unsigned short char bool long unsigned_char unsigned_long long_long float"), "_", " ") + ")" + operand()
	case 2:
		return operand() + " ? " + operand() + " : " + operand()
	case 3:
		return pick("( ( ( sizeof( int( static_cast<short>(") + operand() + ")"
	case 4, 5, 6:
		return "(" + operand() + " " + pick("+ - * / % << >> & | ^ ,") + " " + operand() + ")"
	}
	return operand() + " " + pick("+ - * / % << >> & | ^ && || == != < > <= >= + * - and xor") + " " + operand()
}

func TestExpressionsEqualClangs(t *testing.T) {
	for language, declaration := range map[launch.Language]string{
		launch.HIP:    `extern "C" __attribute__((global)) `,
		launch.OpenCL: "kernel ",
	} {
		r := rand.New(rand.NewPCG(7, 22))
		var attributes []string
		for len(attributes) < 3000 {
			// A stray quote would hide the rest of the line from Clang.
			if e := randomExpression(r, 1+r.IntN(3)); language == launch.HIP || !strings.Contains(e, "1'0") {
				attributes = append(attributes, "__attribute__((amdgpu_num_vgpr("+e+")))")
			}
		}
		want := askClang(t, language, declaration, attributes)
		refused := 0
		for i, attribute := range attributes {
			lowered, err := launch.LowerSource(launch.Options{Language: language}, attribute)
			got := lowered.Attributes["amdgpu-num-vgpr"]
			if err != nil {
				got = "refused"
				refused++
			}
			if got != want[i] {
				t.Errorf("%s: %s: got %q (%v), want %q", language, attribute, got, err, want[i])
			}
		}
		if refused < len(attributes)/20 || refused > len(attributes)*2/3 {
			t.Errorf("%s: %d of %d were refused, so the cases are one-sided", language, refused, len(attributes))
		}
	}
}

// askClang compiles one kernel a line: once to learn which are refused, and again without those.
func askClang(t *testing.T, language launch.Language, declaration string, attributes []string) []string {
	t.Helper()
	results := make([]string, len(attributes))
	compile := func() (string, error) {
		var source strings.Builder
		for i, attribute := range attributes {
			if results[i] == "" {
				fmt.Fprintf(&source, "%s%s void k%d(void) {}", declaration, attribute, i)
			}
			source.WriteString("\n")
		}
		args := []string{"-cc1", "-triple", "amdgcn-amd-amdhsa", "-w", "-Wno-parentheses", "-ferror-limit", "0", "-emit-llvm", "-disable-llvm-passes", "-o", "-", "-x"}
		if language == launch.HIP {
			args = append(args, "hip", "-fcuda-is-device", "-")
		} else {
			args = append(args, "cl", "-")
		}
		cmd := exec.Command(testenv.Tool(t, "clang-22"), args...)
		cmd.Stdin = strings.NewReader(source.String())
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	out, _ := compile()
	for _, match := range regexp.MustCompile(`(?m)^<stdin>:(\d+):\d+: error:`).FindAllStringSubmatch(out, -1) {
		line, _ := strconv.Atoi(match[1])
		results[line-1] = "refused"
	}
	out, err := compile()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, out)
	}
	groups := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^attributes (#\d+) = .*"amdgpu-num-vgpr"="(\d+)"`).FindAllStringSubmatch(out, -1) {
		groups[match[1]] = match[2]
	}
	for _, match := range regexp.MustCompile(`(?m)^define .*@k(\d+)\(\) (#\d+)`).FindAllStringSubmatch(out, -1) {
		i, _ := strconv.Atoi(match[1])
		results[i] = groups[match[2]]
	}
	return results
}
