// The blocks of the command's text, and the commands to copy.

// copyText uses the selection where there is no clipboard API, as on a page served over plain HTTP.
async function copyText(code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    return true;
  } catch {
    getSelection().selectAllChildren(code);
    return document.execCommand("copy");
  }
}

// commandElement returns a line for a shell, with a button that copies it. It wraps only between words.
function commandElement(line) {
  const words = line.split(/( +)/).map((word) => (word.trim() ? element("span", "", word) : word));
  const code = element("code", "", ...words);
  const button = element("button", "copy", "Copy");
  button.type = "button";
  button.ariaLabel = `Copy ${code.textContent}`;
  button.addEventListener("click", async () => {
    button.textContent = (await copyText(code)) ? "Copied" : "Selected";
    byId("copied").textContent = `${button.textContent}: ${code.textContent}`;
  });
  button.addEventListener("blur", () => {
    button.textContent = "Copy";
  });
  return element("div", "command", code, button);
}

// A flag or a setting in a sentence moves to the next line as a whole, as a browser would break it at a hyphen.
function spanElement(span) {
  const pieces = span.text.split(/((?<!\S)[("]?(?:-\S+|\w+=\S+))/);
  const children = pieces.map((piece, i) => (i % 2 ? element("span", "unbroken", piece) : piece));
  return element("span", `${span.label ? "mark" : ""} ${span.style ?? ""}`.trim(), ...children);
}

// In a table of verdicts or parts the last cell is a sentence, and the others are short.
function tableElement(rows) {
  const cellElement = (span) => element("td", "", spanElement(span));
  const body = element("tbody", "", ...rows.map((row) => element("tr", "", ...(row ?? []).map(cellElement))));
  return element("table", "", body);
}

function showDetails(blocks) {
  const section = reveal("details");
  let group; // the blocks between two breaks
  let item; // the text beside the last heading such as "Best fix:"
  for (const block of blocks) {
    if (block.kind === "break") {
      group = item = undefined;
      continue;
    }
    group ??= section.appendChild(element("div", "group"));
    const spans = (block.spans ?? []).map(spanElement);
    if (block.kind === "command") {
      (item ?? group).append(commandElement(block.spans[0].text));
    } else if (block.kind === "item") {
      if (block.lead || !item) {
        item = element("div");
        group.append(element("div", "item", element("b", block.lead?.style, block.lead?.text), item));
      }
      item.append(element("p", "", ...spans));
    } else {
      item = undefined;
      if (block.kind === "table") group.append(tableElement(block.rows));
      else group.append(element(block.kind === "heading" ? "h2" : "p", "", ...spans));
    }
  }
}

if (report.details) showDetails(report.details);
