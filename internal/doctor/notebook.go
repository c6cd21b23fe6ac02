package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/setup"
	"github.com/weft/weft/internal/version"
	"github.com/weft/weft/jupyter"
)

const (
	fixKernel = "run `weft setup kernel`"
	fixLive   = "run `weft setup live`"
)

func (r *report) jupyter() {
	detail, err := setup.CheckJupyter(r.ctx)
	lab := r.add("JupyterLab", judge(detail, err, fixLive))
	try := func(kernel string, ready bool, fix string) {
		if !lab || !ready {
			r.add("a cell", finding{skipped, "it needs JupyterLab and " + kernel, ""})
			return
		}
		r.add("a cell", judge("ran through Jupyter and "+kernel+" with Go's downloads turned off", runCell(r.ctx, kernel), fix))
	}
	detail, err = setup.CheckLiveKernel(r.ctx)
	try(jupyter.LiveKernel, r.add("live kernel", judge(detail, err, fixLive)), fixLive)

	if err := setup.Kernel.Unavailable(); err != nil {
		r.add("gonb kernel", finding{absent, err.Error(), ""})
		return
	}
	goTool, err := setup.FindGo(r.ctx)
	if err != nil {
		r.add("Go", finding{absent, err.Error() + "\nNotebooks use the live kernel; `weft setup kernel` adds Go and gonb.", ""})
		return
	}
	r.add("Go", finding{ok, goTool.String(), ""})
	detail, err = setup.CheckKernel(r.ctx)
	try(jupyter.GonbKernel, r.add("gonb kernel", judge(detail, err, fixKernel)), fixKernel)
}

const (
	cell = "import \"" + version.Module + "/tensor\"\n%%\nfmt.Println(\"sum:\", tensor.On(tensor.CPU).Arange(10).Sum().Item())"
	want = "sum: 45"
)

func runCell(ctx context.Context, kernel string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute) // with Go's build cache emptied, it compiles all of weft
	defer cancel()
	cmd, err := jupyter.Cells(ctx, kernel, cell)
	if err != nil {
		return err
	}
	cmd.Env = gonb.Set(cmd.Env, "GOPROXY=off")
	out, err := child.Output(cmd)
	if err == nil && !strings.Contains(out, want) {
		err = fmt.Errorf("it did not print %q, but:\n%s", want, child.LastLines(out, 6))
	}
	return err
}
