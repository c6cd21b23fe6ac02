package live

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/weft/weft/internal/version"
	"github.com/weft/weft/jupyter/live/internal/wire"
)

// answerRequests serves the shell channel, a request at a time, until ctx ends.
func (k *kernel) answerRequests(ctx context.Context) {
	select { // a client's subscription may be a little behind its first request, whose output it would miss
	case <-k.iopub.joined:
	case <-time.After(time.Second):
	}
	k.publish("status", nil, wire.Object{"execution_state": "starting"})
	for ctx.Err() == nil {
		select {
		case r := <-k.requests:
			k.answer(r, func(r request) wire.Object { return k.reply(ctx, r) })
		case <-ctx.Done():
		}
	}
}

// answer sends what reply returns, unless that is nil, between the kernel's saying that it is busy and that it is idle.
func (k *kernel) answer(r request, reply func(request) wire.Object) {
	k.publish("status", r.Message, wire.Object{"execution_state": "busy"})
	if content := reply(r); content != nil {
		if content["status"] == nil {
			content["status"] = "ok"
		}
		k.send(r.from, strings.TrimSuffix(r.Type, "_request")+"_reply", r.Message, content)
	}
	k.publish("status", r.Message, wire.Object{"execution_state": "idle"})
	if r.Type == "shutdown_request" {
		k.quit()
	}
}

func (k *kernel) reply(ctx context.Context, r request) wire.Object {
	doomed := k.doomed > 0
	k.doomed = max(k.doomed-1, 0)
	switch r.Type {
	case "execute_request":
		if doomed {
			return wire.Object{"status": "aborted"} // with a count, JupyterLab would mark the cell as run
		}
		return decoded(r, order{StoreHistory: true, StopOnError: true}, func(o order) wire.Object { return k.execute(ctx, r, o) })
	case "complete_request":
		return decoded(r, cursor{}, k.complete)
	case "inspect_request":
		return decoded(r, cursor{}, k.inspect)
	case "is_complete_request":
		return decoded(r, cursor{}, k.isComplete)
	case "history_request":
		return decoded(r, historyQuery{}, k.recall)
	case "comm_info_request":
		return wire.Object{"comms": wire.Object{}}
	case "comm_open": // there are no widgets, and the protocol has the kernel say so
		return decoded(r, wire.Object{}, func(comm wire.Object) wire.Object {
			k.publish("comm_close", r.Message, wire.Object{"comm_id": comm["comm_id"], "data": wire.Object{}})
			return nil
		})
	}
	return k.control(r)
}

// control answers the requests that need not wait for a cell.
func (k *kernel) control(r request) wire.Object {
	switch r.Type {
	case "kernel_info_request":
		return wire.Object{
			"protocol_version": wire.Version, "implementation": "weft-live", "implementation_version": version.Number,
			"banner":             "weft " + version.Number + " (live). Type Go, or %help.",
			"supported_features": []string{},
			"language_info": wire.Object{
				"name": "go", "version": strings.TrimPrefix(runtime.Version(), "go"), "mimetype": "text/x-go", "file_extension": ".go",
			},
		}
	case "interrupt_request":
		k.interrupt()
		return wire.Object{}
	case "shutdown_request": // a restart is Jupyter's to do, once this process has ended
		return decoded(r, wire.Object{}, func(asked wire.Object) wire.Object { return wire.Object{"restart": asked["restart"] == true} })
	}
	return nil
}

// decoded calls handle with a request's content, laid over some defaults.
func decoded[T any](r request, content T, handle func(T) wire.Object) (reply wire.Object) {
	err := json.Unmarshal(r.Content, &content)
	if err == nil {
		err = surviving(func() error { reply = handle(content); return nil })
	}
	if err != nil {
		return failed(describe(err))
	}
	return reply
}

// surviving makes a panic in the kernel's own work an error, since the user's values would end with the process.
func surviving(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}
