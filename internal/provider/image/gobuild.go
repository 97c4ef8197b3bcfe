package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/netdrill/netdrill/internal/base/command"
)

// program describes Go programs built from a module, which as a rule clusters/components pins.
type program struct {
	pin          string // the name of its .mod and .sum files
	estimate     time.Duration
	packages     []string
	tags         string
	architecture string   // this machine's if empty
	stamps       []string // variables for the linker to set, as name=value
	// main, for a program that is not built as its authors ship it, rewrites or replaces its main.go.
	main *mainFile
	// resolve, for a program that is not pinned, writes its module's files.
	resolve func(ctx context.Context, dir string) error
}

// mainFile is a main package of one file: text of our own, or a module's main.go without some imports.
type mainFile struct {
	text        string
	fromModule  string
	dropImports []string
}

func (b Builder) compile(p program) *artifact {
	var module map[string]string
	if p.resolve == nil {
		module = pinnedModule(p.pin)
	}
	main := *cmp.Or(p.main, &mainFile{})
	return &artifact{
		Entry: b.Store.Entry(p.pin, module["go.mod"], module["go.sum"], runtime.GOARCH,
			fmt.Sprint(p.packages, p.tags, p.stamps, main)),
		task:     "build " + p.pin,
		estimate: p.estimate,
		build: func(ctx context.Context, dir string) error {
			return inModule(dir, module, func(source string) error {
				if p.resolve != nil {
					if err := p.resolve(ctx, source); err != nil {
						return err
					}
				}
				if p.main != nil {
					if err := main.write(ctx, source); err != nil {
						return err
					}
				}
				return goBuild(ctx, source, dir, p)
			})
		},
	}
}

// pinnedModule returns a module that requires a component. Its files are stored under other names, because go:embed
// and module archives leave out any folder that holds a go.mod.
func pinnedModule(pin string) map[string]string {
	return map[string]string{"go.mod": embedded("components/" + pin + ".mod"), "go.sum": embedded("components/" + pin + ".sum")}
}

// inModule does work in a temporary folder that holds the given files. That is below the folder that is being built,
// so that a killed build leaves only one thing to remove.
func inModule(building string, files map[string]string, work func(dir string) error) error {
	if !command.Exists("go") {
		return errors.New("this needs Go on the PATH: https://go.dev/doc/install")
	}
	dir, err := os.MkdirTemp(building, "source-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return work(dir)
}

func goBuild(ctx context.Context, source, output string, p program) error {
	linker := strings.Join(append([]string{"-s -w"}, p.stamps...), " -X ")
	// Debugging information would be stripped anyway; not generating it saves a tenth of the time.
	args := []string{"build", "-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags", linker, "-tags", p.tags, "-o", output + "/"}
	build := goTool(source, append(args, p.packages...)...)
	build.Env = append(build.Env, "GOARCH="+cmp.Or(p.architecture, runtime.GOARCH))
	return build.Run(ctx)
}

func goTool(dir string, args ...string) command.Command {
	return command.Command{
		Args: append([]string{"go"}, args...),
		Dir:  dir,
		Env:  []string{"CGO_ENABLED=0", "GOOS=linux", "GOARCH=" + runtime.GOARCH, "GOWORK=off", "GOFLAGS=-mod=readonly", "GOGC=300", "GOTMPDIR=" + dir},
	}
}

// moduleDir downloads a module that the module in dir requires, verifies it, and returns where it is.
func moduleDir(ctx context.Context, dir, module string) (string, error) {
	if err := goTool(dir, "mod", "download", module).Run(ctx); err != nil {
		return "", err
	}
	return goTool(dir, "list", "-m", "-f", "{{.Dir}}", module).Output(ctx)
}

func (m mainFile) write(ctx context.Context, dir string) error {
	text := m.text
	if m.fromModule != "" {
		upstream, err := moduleDir(ctx, dir, m.fromModule)
		if err != nil {
			return err
		}
		original, err := os.ReadFile(filepath.Join(upstream, "main.go"))
		if err != nil {
			return err
		}
		text = string(original)
	}
	for _, dropped := range m.dropImports {
		text = strings.Replace(text, fmt.Sprintf("\t_ %q\n", dropped), "", 1)
	}
	return os.WriteFile(filepath.Join(dir, "main.go"), []byte(text), 0o644)
}
