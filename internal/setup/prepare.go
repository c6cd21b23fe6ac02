package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/envs"
	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/version"
)

// oldestLibc is the C library that a kit's packages must run on, whatever the preparing machine has: that of RHEL 8
// and Debian 10.
const oldestLibc = "2.28"

// Prepare fills dir with all that set-up could need on a machine of this kind, for Request.From. Machines of several
// kinds can fill the same folder. Run again, it fetches only what has changed.
func Prepare(ctx context.Context, out io.Writer, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	k := &kit{dir: filepath.Join(dir, platform), Weft: version.Number, Packages: map[envs.Env][]string{}, Sums: map[string]string{}}
	if k.Needs, err = kitNeeds(); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(k.dir, 0o755), os.RemoveAll(k.path(kitList))); err != nil {
		return err
	}
	return locked(ctx, out, func(s *session) error {
		p := preparation{s, k}
		if s.step(ctx, "micromamba", p.micromamba) {
			for _, r := range kitRecipes() {
				s.step(ctx, string(r.env), func(ctx context.Context) (string, error) { return p.packages(ctx, r) })
			}
		}
		if Kernel.Unavailable() == nil && s.step(ctx, "Go", s.findGo) && s.step(ctx, "gonb", p.tools) {
			s.step(ctx, "Go modules", p.modules)
		}
		if len(s.failed) == 0 {
			s.step(ctx, "weft", p.finish)
		}
		return s.outcome(ctx)
	})
}

type preparation struct {
	*session
	into *kit
}

func (p preparation) program(from string) (err error) {
	name := "programs/" + filepath.Base(from)
	if err = copyProgram(from, p.into.path(name)); err == nil {
		p.into.Sums[name], err = fileSum(p.into.path(name))
	}
	return err
}

// micromamba takes conda-forge's build, which is one file. The machine's own may need libraries that others lack.
func (p preparation) micromamba(ctx context.Context) (string, error) {
	r := recipe{env: envs.Installer, packages: []string{"micromamba"}, byHand: "one of those"}
	return p.ensure(ctx, r, func(context.Context) (string, error) {
		for _, bin := range []string{"bin", "Library/bin"} {
			if path := filepath.Join(r.env.Installed(), bin, programName("micromamba")); filepath.IsAbs(path) && exists(path) {
				return "copied", p.program(path)
			}
		}
		return "", errors.New("the folder needs its own installer")
	})
}

// condaPackage is what micromamba says of a package that it would install.
type condaPackage struct {
	Fn, Subdir, URL, SHA256 string
	Size                    int64
}

func (p preparation) packages(ctx context.Context, r recipe) (string, error) {
	installer := p.into.path("programs/" + programName("micromamba"))
	cmd := child.Command(ctx, installer, append(r.arguments(filepath.Join(string(p.home), "never-made")), "--dry-run", "--json")...)
	cmd.Env = gonb.Set(os.Environ(), "CONDA_OVERRIDE_GLIBC="+oldestLibc)
	said, err := child.Output(cmd)
	if err != nil {
		return "", err
	}
	var plan struct{ Actions struct{ Link []condaPackage } }
	if err := json.Unmarshal([]byte(said), &plan); err != nil || len(plan.Actions.Link) == 0 {
		return "", fmt.Errorf("micromamba found no way to install %v:\n%s", r, child.LastLines(said, 12))
	}
	var bytes int64
	for _, c := range plan.Actions.Link {
		bytes += c.Size
	}
	size := fmt.Sprintf("%d packages, %d MB", len(plan.Actions.Link), bytes/1e6)
	p.line("…", p.name, "fetching "+size)
	downloads, ctx := errgroup.WithContext(ctx)
	downloads.SetLimit(4)
	for _, c := range plan.Actions.Link {
		name := "packages/" + c.Subdir + "/" + c.Fn
		p.into.Packages[r.env], p.into.Sums[name] = append(p.into.Packages[r.env], name), c.SHA256
		downloads.Go(func() error { return c.fetch(ctx, p.into.path(name)) })
	}
	return size, downloads.Wait()
}

func (c condaPackage) fetch(ctx context.Context, to string) error {
	if sum, err := fileSum(to); err == nil && sum == c.SHA256 {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("fetching %s: %s", c.Fn, response.Status)
	}
	data, err := io.ReadAll(response.Body)
	if err == nil {
		err = writeFile(to, data)
	}
	if sum, _ := fileSum(to); err == nil && sum != c.SHA256 {
		err = fmt.Errorf("%s does not have the checksum that conda-forge lists", c.Fn)
	}
	return err
}

// tools hands on this machine's gonb, goimports and gopls, which take each laptop minutes to build.
func (p preparation) tools(ctx context.Context) (string, error) {
	detail, err := p.session.tools(ctx)
	for _, name := range toolNames {
		if err == nil {
			err = p.program(p.home.Bin(name))
		}
	}
	return detail, err
}

// modules fills an empty module cache, from this machine's where it can. A cache's downloads are a module proxy.
func (p preparation) modules(ctx context.Context) (string, error) {
	library, err := Library(ctx)
	if err != nil {
		return "", err
	}
	scratch := filepath.Join(string(p.home), "unpacking")
	defer func() { _ = os.RemoveAll(scratch) }()
	workspace, cache := filepath.Join(scratch, "cells"), filepath.Join(scratch, "modules")
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(workspace, 0o755), gonb.Link(workspace, library)); err != nil {
		return "", err
	}
	said, err := child.Output(p.goTool.Command(ctx, workspace, "env", "GOMODCACHE", "GOPROXY"))
	if err != nil {
		return "", err
	}
	own, proxy, _ := strings.Cut(said, "\n")
	command := func(args ...string) *exec.Cmd {
		cmd := p.goTool.Command(ctx, workspace, args...)
		cmd.Env = gonb.Set(cmd.Env, "GOMODCACHE="+cache, "GOFLAGS=-modcacherw", "GOPROXY="+proxyURL(filepath.Join(own, "cache", "download"))+","+proxy)
		return cmd
	}
	if err := errors.Join(p.run(ctx, "fetching weft's dependencies", command("mod", "download")), command("mod", "graph").Run()); err != nil {
		return "", err
	}
	if err := os.RemoveAll(p.into.path("modules")); err != nil {
		return "", err
	}
	return "weft's dependencies", os.CopyFS(p.into.path("modules"), os.DirFS(filepath.Join(cache, "cache", "download")))
}

func (p preparation) finish(context.Context) (string, error) {
	exe, err := os.Executable()
	if err != nil {
		return "", err
	}
	list, err := json.MarshalIndent(p.into, "", "\t")
	if err := errors.Join(err, copyProgram(exe, p.into.path(programName("weft")))); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s is ready. On each machine, in a copy of it:\n    %s setup --from .", filepath.Dir(p.into.dir),
		filepath.Join(platform, programName("weft"))), writeFile(p.into.path(kitList), list)
}
