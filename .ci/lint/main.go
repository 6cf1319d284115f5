// Command lint checks the Go files that it is given against the one rule that
// golangci-lint lacks: the initialiser of an if or a switch only declares, and
// that of an if declares something that its condition tests.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	status := 0
	for _, path := range os.Args[1:] {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			fmt.Println(err)
			status = 1
			continue
		}
		for node := range ast.Preorder(file) {
			if hidesAction(node) {
				fmt.Printf("%s: put the initialiser on a line of its own\n", positions.Position(node.Pos()))
				status = 1
			}
		}
	}
	os.Exit(status)
}

func hidesAction(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init != nil && !mentionsAny(node.Cond, declared(node.Init))
	case *ast.SwitchStmt:
		return node.Init != nil && len(declared(node.Init)) == 0
	}
	return false
}

// declared returns the names that a statement declares with :=.
func declared(statement ast.Stmt) map[string]bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE {
		return nil
	}
	names := map[string]bool{}
	for _, name := range assignment.Lhs {
		names[name.(*ast.Ident).Name] = true
	}
	return names
}

func mentionsAny(condition ast.Expr, names map[string]bool) bool {
	for node := range ast.Preorder(condition) {
		if name, ok := node.(*ast.Ident); ok && names[name.Name] {
			return true
		}
	}
	return false
}
