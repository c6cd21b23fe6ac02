"""Every test of jupyter_kernel_test, with samples in Go. protocol_test.go runs this."""

import jupyter_kernel_test  # type: ignore[import-untyped]


class Kernel(jupyter_kernel_test.KernelTests):  # type: ignore[misc, unused-ignore]
    kernel_name = "weft-live"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'log.Print("oh")'
    code_page_something = "?tensor.Ones"
    code_generate_error = 'panic("oh")'
    code_inspect_sample = "tensor.Ones"
    code_clear_output = "notebook.Clear()"
    code_history_pattern = "6 ?*7"
    supported_history_operations = ("tail", "range", "search")

    completion_samples = ({"text": "strings.TrimS", "matches": {"TrimSpace", "TrimSuffix"}},)
    complete_code_samples = ("1", "func f() {\n}", ":vars", "!ls", "%%cuda\nint x;\n")
    incomplete_code_samples = ("func f() {", "x := `a", "1 +", "%%\nf()", "%%cuda")
    invalid_code_samples = ("1 + )", "x := := 1")
    code_execute_result = (
        {"code": "6 * 7", "result": "42"},
        {"code": 'strings.ToUpper("a")', "result": "A"},
        {"code": "tensor.Ones(2, 2)", "mime": "text/html"},
    )
    code_display_data = ({"code": "show.Lines(nil, []float64{1, 4, 9})", "mime": "image/svg+xml"},)


class Welcome(jupyter_kernel_test.IopubWelcomeTests):  # type: ignore[misc, unused-ignore]
    kernel_name = "weft-live"
    support_iopub_welcome = True
