package importer

var _ = register(&source{name: "cursor", order: 25, ignoreFile: ".cursorignore"})
