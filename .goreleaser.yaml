# Run through .ci/release, which sets VERSION and writes the completions, man pages and notices.
version: 2
project_name: gatepost
dist: dist/build

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/gatepost
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    hooks:
      post:
        - >-
          node editors/vscode/scripts/package.mjs --target {{ .Os }}-{{ .Arch }} --binary '{{ .Path }}'
          --version {{ .Version }} --notices dist/THIRD-PARTY.txt
          --out dist/gatepost_{{ .Version }}_{{ .Os }}_{{ .Arch }}.vsix

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README*
      - CHANGELOG.md
      - docs
      - { src: dist/completions, dst: completions }
      - { src: dist/man, dst: man }
      - { src: dist/THIRD-PARTY.txt, strip_parent: true }

nfpms:
  - formats: [deb]
    maintainer: The Gatepost authors
    section: devel
    license: MIT
    description: |-
      permission gate for coding agents
      Gatepost judges each tool call of a coding agent, allows the harmless ones,
      and puts the others in front of you, in your editor or terminal.
    recommends: [bubblewrap]
    contents:
      - { src: dist/completions/gatepost.bash, dst: /usr/share/bash-completion/completions/gatepost }
      - { src: dist/completions/gatepost.zsh, dst: /usr/share/zsh/vendor-completions/_gatepost }
      - { src: dist/completions/gatepost.fish, dst: /usr/share/fish/vendor_completions.d/gatepost.fish }
      - { src: dist/man/*.1.gz, dst: /usr/share/man/man1/ }
      - { src: dist/THIRD-PARTY.txt, dst: /usr/share/doc/gatepost/THIRD-PARTY.txt }
      - { src: LICENSE, dst: /usr/share/doc/gatepost/copyright }
      - { src: CHANGELOG.md, dst: /usr/share/doc/gatepost/CHANGELOG.md }
      - { src: docs, dst: /usr/share/doc/gatepost/docs }

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.vsix

changelog:
  disable: true
