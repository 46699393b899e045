package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/idiolect/idiolect/internal/config"
)

// released has a line for each thing that a user's program may name. At a release, -update adds the new ones; none is ever taken out.
const released = "testdata/release/names.txt"

func TestNothingThatWasReleasedIsMissing(t *testing.T) {
	now := slices.Concat(commandNames(new(cli).root()), routeNames(t), goNames(t))
	for _, s := range config.Settings() {
		now = append(now, "setting "+s.Key)
	}
	text, err := os.ReadFile(released)
	check(t, err)
	pinned := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, name := range pinned {
		if !slices.Contains(now, name) {
			t.Errorf("gone, or changed: %s", name)
		}
	}
	if *update {
		shown := shownInDocs(t)
		now = slices.DeleteFunc(now, func(name string) bool { return strings.HasPrefix(name, "go ") && !shown(name) })
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(pinned, now))))
		check(t, os.WriteFile(released, []byte(strings.Join(all, "\n")+"\n"), 0o644))
	}
}

// commandNames has the topics too, as the arguments of tail.
func commandNames(command *cobra.Command) []string {
	path := "command " + command.CommandPath()
	names := []string{path}
	for _, argument := range command.ValidArgs {
		names = append(names, path+" "+argument)
	}
	command.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if names = append(names, fmt.Sprintf("%s --%s %s", path, f.Name, f.Value.Type())); f.Shorthand != "" {
			names = append(names, path+" -"+f.Shorthand)
		}
	})
	for _, child := range command.Commands() {
		names = append(names, commandNames(child)...)
	}
	return names
}

// routeNames trusts the document, which a test of httpapi holds to the routes that are served.
func routeNames(t *testing.T) (names []string) {
	text, err := os.ReadFile("../../internal/httpapi/openapi.json")
	check(t, err)
	var document struct{ Paths map[string]map[string]any }
	check(t, json.Unmarshal(text, &document))
	for path, methods := range document.Paths {
		for method := range methods {
			names = append(names, "route "+strings.ToUpper(method)+" "+path)
		}
	}
	return names
}

// shownInDocs tells the Go names that the manual and the examples use: a package's own, and the members of those.
func shownInDocs(t *testing.T) func(name string) bool {
	var text []byte
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*/*.go", "internal/model/card.md"} {
		paths, _ := filepath.Glob("../../" + pattern)
		for _, path := range paths {
			part, err := os.ReadFile(path)
			check(t, err)
			text = append(text, part...)
		}
	}
	return func(name string) bool {
		parts := strings.Split(filepath.Base(strings.Fields(name)[1]), ".")
		// A type is also shown by the function that opens it.
		shown := regexp.MustCompile(`\b` + parts[0] + `\.(Open)?` + regexp.QuoteMeta(strings.Split(parts[1], "[")[0]) + `\b`).Match(text)
		return shown && (len(parts) == 2 || regexp.MustCompile(`\.`+parts[2]+`\b|\b`+parts[2]+`:`).Match(text))
	}
}

// goNames lists the public packages' exported names with their types. A struct may gain fields, and an interface no methods.
func goNames(t *testing.T) (names []string) {
	for _, root := range []string{"processors", "schemas", "streams", "vectorstore"} {
		check(t, fs.WalkDir(os.DirFS("../.."), root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../../"+path, nil, 0)
			if err != nil {
				return err
			}
			ast.FileExports(file)
			for _, declared := range declarations(file) {
				names = append(names, "go "+filepath.Dir(path)+"."+declared)
			}
			return nil
		}))
	}
	return names
}

func declarations(file *ast.File) (all []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil {
				all = append(all, n.Name.Name+" "+typeOf(n.Type))
			} else if receiver := strings.TrimPrefix(typeOf(n.Recv.List[0].Type), "*"); token.IsExported(receiver) {
				all = append(all, receiver+"."+n.Name.Name+" "+typeOf(n.Type))
			}
		case *ast.ValueSpec:
			for _, name := range n.Names {
				all = append(all, name.Name)
			}
		case *ast.TypeSpec:
			record, ok := n.Type.(*ast.StructType)
			if !ok {
				all = append(all, n.Name.Name+" "+typeOf(n.Type))
				break
			}
			all = append(all, n.Name.Name+" struct")
			for _, field := range record.Fields.List {
				if field.Names == nil {
					all = append(all, n.Name.Name+" embeds "+typeOf(field.Type))
				}
				for _, name := range field.Names {
					all = append(all, n.Name.Name+"."+name.Name+" "+typeOf(field.Type))
				}
			}
		default:
			return true
		}
		return false
	})
	return all
}

// typeOf leaves out the names of parameters, which no caller depends on.
func typeOf(expression ast.Expr) string {
	ast.Inspect(expression, func(node ast.Node) bool {
		if signature, ok := node.(*ast.FuncType); ok {
			for _, list := range []*ast.FieldList{signature.Params, signature.Results} {
				if list == nil {
					continue
				}
				var bare []*ast.Field
				for _, field := range list.List {
					bare = append(bare, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
				}
				list.List = bare
			}
		}
		return true
	})
	return types.ExprString(expression)
}
