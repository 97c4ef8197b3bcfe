package image

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/netdrill/netdrill/fixtures"
)

// Agent is netdrill's backend and client, as an image and as a static Linux program.
type Agent struct {
	Archive
	Program string
}

const agentPackage = "./fixtures/agent"

// agentModule returns the files of a module that holds the agent, from the source that this program embeds.
func agentModule() (map[string]string, error) {
	module := map[string]string{"go.mod": "module github.com/netdrill/netdrill\n\ngo 1.26.0\n"}
	source := fixtures.AgentSource()
	err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(source, path)
		module["fixtures/"+path] = string(text)
		return err
	})
	return module, err
}

// Agent makes the agent's image, and compiles the agent unless this program carries it.
func (b Builder) Agent(ctx context.Context) (Agent, error) {
	module, err := agentModule()
	if err != nil {
		return Agent{}, err
	}
	compile := func(ctx context.Context, dir string) error {
		if carried := prebuilt("agent"); carried != nil {
			return os.WriteFile(filepath.Join(dir, "agent"), carried, 0o755)
		}
		return inModule(dir, module, func(source string) error { return goBuild(ctx, source, dir, program{packages: []string{agentPackage}}) })
	}
	built := &artifact{Entry: b.Store.Entry("agent", fmt.Sprint(module), runtime.GOARCH), task: "build the agent", estimate: 20 * time.Second}
	agent := Agent{Archive: Archive{Name: "netdrill/agent:" + built.Key, Path: built.File(archiveFile)}, Program: built.File("agent")}
	built.build = func(ctx context.Context, dir string) error {
		if err := compile(ctx, dir); err != nil {
			return err
		}
		return writeArchive(filepath.Join(dir, archiveFile), map[string]container{agent.Name: {
			programs: map[string]string{"/agent": filepath.Join(dir, "agent")}, entrypoint: []string{"/agent"},
		}})
	}
	return agent, b.make(ctx, built)
}
