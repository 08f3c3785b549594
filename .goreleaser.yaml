# Run through scripts/release, which sets the variables and writes the files in build/.
version: 2
project_name: gfxkit

snapshot:
  version_template: "{{ .Env.GFXKIT_VERSION }}"

builds:
  - &build
    id: linux_amd64
    targets: [linux_amd64_v1]
    skip: '{{ not (contains .Env.GFXKIT_PLATFORMS "linux_amd64") }}'
    main: ./cmd/gfxkit
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/gfxkit/gfxkit/internal/cli.version=v{{ .Version }}"]
    mod_timestamp: "{{ .Env.SOURCE_DATE_EPOCH }}"
    hooks:
      post: >-
        go run -trimpath ./tools/wheel -out dist -version {{ .Version }} -date {{ .Env.SOURCE_DATE_EPOCH }}
        "{{ .Path }}" LICENSE build/THIRD-PARTY-NOTICES.txt
  - <<: *build
    id: linux_amd64_static
    tags: [static]
  - &arm64
    <<: *build
    id: linux_arm64
    targets: [linux_arm64_v8.0]
    skip: '{{ not (contains .Env.GFXKIT_PLATFORMS "linux_arm64") }}'
  - <<: *arm64
    id: linux_arm64_static
    tags: [static]
  - <<: *build
    id: windows_amd64
    targets: [windows_amd64_v1]
    skip: '{{ not (contains .Env.GFXKIT_PLATFORMS "windows_amd64") }}'
  - <<: *build
    id: darwin_amd64
    targets: [darwin_amd64_v1]
    skip: '{{ not (contains .Env.GFXKIT_PLATFORMS "darwin_amd64") }}'
  - <<: *build
    id: darwin_arm64
    targets: [darwin_arm64_v8.0]
    skip: '{{ not (contains .Env.GFXKIT_PLATFORMS "darwin_arm64") }}'

archives:
  - &archive
    id: probes
    ids: [linux_amd64, linux_arm64, windows_amd64, darwin_amd64, darwin_arm64]
    name_template: "gfxkit_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    builds_info: { owner: root, group: root }
    files:
      - { src: LICENSE, info: &info { owner: root, group: root, mode: 0o644, mtime: "{{ .Env.GFXKIT_DATE }}" } }
      - { src: README*, info: *info }
      - { src: docs/*, info: *info }
      - { src: build/THIRD-PARTY-NOTICES.txt, strip_parent: true, info: *info }
      - { src: build/gfxkit.1, strip_parent: true, info: *info }
      - { src: build/completions/*, dst: completions, info: *info }
  - <<: *archive
    id: static
    ids: [linux_amd64_static, linux_arm64_static]
    name_template: "gfxkit_{{ .Version }}_{{ .Os }}_{{ .Arch }}_static"

nfpms:
  - ids: [linux_amd64, linux_arm64]
    formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The gfxkit authors
    license: MIT
    section: devel
    priority: optional
    description: |-
      Tell whether software will run on an AMD GPU
      gfxkit reads libraries, programs, packages and images, and says whether
      they will run on a given AMD GPU, why not, and what to do. It needs no
      ROCm install.
    # The probes load drivers through glibc's loader.
    overrides:
      deb: { dependencies: [libc6] }
      rpm: { dependencies: [glibc] }
    rpm: { buildhost: localhost }
    contents:
      - { src: build/gfxkit.1.gz, dst: /usr/share/man/man1/gfxkit.1.gz }
      - { src: build/completions/gfxkit.bash, dst: /usr/share/bash-completion/completions/gfxkit }
      - { src: build/completions/gfxkit.fish, dst: /usr/share/fish/vendor_completions.d/gfxkit.fish }
      - { src: build/completions/_gfxkit, dst: /usr/share/zsh/vendor-completions/_gfxkit, packager: deb }
      - { src: build/completions/_gfxkit, dst: /usr/share/zsh/site-functions/_gfxkit, packager: rpm }
      - { dst: /usr/share/doc/gfxkit, type: dir }
      - { src: docs/*, dst: /usr/share/doc/gfxkit, file_info: &readable { mode: 0o644 } }
      - { src: LICENSE, dst: /usr/share/doc/gfxkit/copyright, packager: deb, file_info: *readable }
      - { src: build/THIRD-PARTY-NOTICES.txt, dst: /usr/share/doc/gfxkit/THIRD-PARTY-NOTICES.txt, packager: deb }
      - { dst: /usr/share/licenses/gfxkit, type: dir, packager: rpm }
      - { src: LICENSE, dst: /usr/share/licenses/gfxkit/LICENSE, type: license, packager: rpm, file_info: *readable }
      - { src: build/THIRD-PARTY-NOTICES.txt, dst: /usr/share/licenses/gfxkit/THIRD-PARTY-NOTICES.txt, type: license, packager: rpm }

checksum:
  name_template: SHA256SUMS
  extra_files:
    - glob: dist/*.whl

changelog:
  disable: true

release:
  disable: true
