"""Trials of the kernel's connections, with Jupyter's own client and libzmq. protocol_test.go runs this."""

import queue
import select
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from typing import Any

import zmq  # type: ignore[import-not-found, unused-ignore]
from jupyter_client import KernelManager  # type: ignore[import-not-found, attr-defined, unused-ignore]
from jupyter_client.session import Session  # type: ignore[import-not-found, unused-ignore]

WAIT = 30


class Started(unittest.TestCase):
    def options(self) -> dict[str, str]:
        return {}

    def setUp(self) -> None:
        self.manager: Any = KernelManager(kernel_name="weft-live", **self.options())
        self.manager.start_kernel()
        self.addCleanup(self.manager.shutdown_kernel, now=True)
        self.client = self.join()

    def join(self) -> Any:
        client = self.manager.client(session=Session(key=self.manager.session.key))
        client.start_channels()
        self.addCleanup(client.stop_channels)
        client.wait_for_ready(WAIT)
        return client

    def keep(self, connection: Any) -> Any:
        self.addCleanup(connection.close)
        return connection

    def printed(self, code: str, client: Any = None, **options: Any) -> str:
        texts: list[str] = []
        (client or self.client).execute_interactive(
            code, timeout=WAIT, output_hook=lambda m: texts.append(m["content"].get("text", "")), **options
        )
        return "".join(texts)

    def reply(self) -> Any:
        while (m := self.client.get_shell_msg(timeout=WAIT))["msg_type"] == "kernel_info_reply":
            pass
        return m["content"]

    def await_print(self, client: Any) -> Any:
        while (m := client.get_iopub_msg(timeout=WAIT))["msg_type"] != "stream":
            pass
        return m["content"]["text"]


class OverTCP(Started):
    def test_restart_with_the_same_client(self) -> None:
        for now in (False, True):
            self.assertEqual(self.printed("x := 1\nfmt.Print(x)"), "1")
            process = self.manager.provisioner.process
            self.manager.restart_kernel(now=now)
            self.assertEqual(process.wait(WAIT) == 0, not now)
            self.client.wait_for_ready(WAIT)
        self.client.execute("x")
        self.assertEqual(self.reply()["evalue"], "undefined: x")

    def test_every_client_sees_the_output(self) -> None:
        other = self.join()
        self.assertEqual(self.printed("fmt.Print(1)"), "1")
        self.assertEqual(self.await_print(other), "1")
        other.stop_channels()
        self.assertEqual(self.printed("fmt.Print(2)"), "2")


class OverIPC(OverTCP):
    def options(self) -> dict[str, str]:
        return {"transport": "ipc", "ip": self.enterContext(tempfile.TemporaryDirectory()) + "/kernel"}


class Trials(Started):
    def test_wrong_signatures_and_replays_do_nothing(self) -> None:
        self.printed("n := 0")
        shell, session = self.keep(self.manager.connect_shell()), self.manager.session
        add = session.msg("execute_request", {"code": "n++"})
        signed = session.serialize(add)
        changed = [*signed[:-1], signed[-1].replace(b"n++", b"n=9")]
        for frames in (Session(key=b"wrong").serialize(add), Session(key=b"").serialize(add), changed, [b"noise"]):
            shell.send_multipart(frames)
        shell.send_multipart(signed)
        shell.send_multipart(signed)
        session.send(shell, "complete_request", {"code": 5})
        session.send(shell, "unheard_of_request", {})
        session.send(shell, "kernel_info_request", {})
        replies = [session.recv(shell, mode=0)[1] for _ in range(3)]
        self.assertEqual(
            [(r["msg_type"], r["content"]["status"]) for r in replies],
            [("execute_reply", "ok"), ("complete_reply", "error"), ("kernel_info_reply", "ok")],
        )
        self.assertEqual(self.printed("fmt.Print(n)"), "1")

    def test_reconnecting_under_one_identity(self) -> None:
        session = self.manager.session
        for i in range(20):
            shell = self.keep(self.manager.connect_shell(identity=b"same"))
            session.send(shell, "kernel_info_request", {})
            self.assertTrue(shell.poll(WAIT * 1000))
            if i % 2:
                shell.close()

    def test_idle_and_broken_peers_hold_up_nobody(self) -> None:
        greeting = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0")
        for port in (self.manager.shell_port, self.manager.iopub_port):
            for sent in (
                b"",
                b"GET / HTTP/1.0\r\n" * 9,
                greeting + b"\x06" + (1 << 42).to_bytes(8),
                greeting + b"\x04\x07\x05READY\xff",
            ):
                self.keep(socket.create_connection((self.manager.ip, port))).sendall(sent)
        stalled = self.keep(zmq.Context.instance().socket(zmq.SUB))
        stalled.rcvhwm, stalled.rcvbuf = 1, 1024
        stalled.subscribe(b"")
        stalled.connect(f"tcp://{self.manager.ip}:{self.manager.iopub_port}")
        self.assertTrue(stalled.poll(WAIT * 1000))
        other = self.join()
        for _ in range(12):
            self.assertEqual(len(self.printed("fmt.Print(strings.Repeat(`x`, 1<<20))", other)), 1 << 20)

    def test_a_late_subscriber_misses_nothing(self) -> None:
        self.client.stop_channels()
        self.manager.restart_kernel()
        shell, session = self.keep(self.manager.connect_shell()), self.manager.session
        session.send(shell, "execute_request", {"code": "fmt.Print(1)"})
        time.sleep(0.2)
        iopub, kinds = self.keep(self.manager.connect_iopub()), []
        while "stream" not in kinds and iopub.poll(WAIT * 1000):
            kinds.append(session.recv(iopub)[1]["msg_type"])
        self.assertEqual(kinds, ["iopub_welcome", "status", "status", "execute_input", "stream"])

    def test_control_and_heartbeat_while_busy(self) -> None:
        self.client.execute("fmt.Print(1); for {}")
        self.await_print(self.client)
        heart = self.keep(self.manager.connect_hb())
        heart.send(b"ping")
        self.assertTrue(heart.poll(WAIT * 1000))
        self.assertEqual(heart.recv(), b"ping")
        self.manager.interrupt_kernel()
        self.assertEqual(self.reply()["ename"], "interrupted")
        self.client.execute("fmt.Print(1); for {}")
        self.await_print(self.client)
        self.client.shutdown(restart=True)
        self.assertEqual(self.client.get_control_msg(timeout=WAIT)["content"], {"status": "ok", "restart": True})
        self.assertEqual(self.manager.provisioner.process.wait(WAIT), 0)

    def test_an_error_stops_the_cells_behind_it(self) -> None:
        for stop, want in ((True, ["error", "aborted", "aborted"]), (False, ["error", "ok", "ok"])):
            for code in ("time.Sleep(time.Second / 2); panic(1)", "1", "2"):
                self.client.execute(code, stop_on_error=stop)
            self.assertEqual([self.reply()["status"] for _ in want], want)

    def test_silent_cells_and_user_expressions(self) -> None:
        self.assertEqual(self.printed("x := 3; fmt.Print(x)", silent=True), "")
        self.client.execute("", silent=True, user_expressions={"a": "x * 2", "b": "nope"})
        reply = self.reply()
        self.assertEqual(reply["execution_count"], 0)
        self.assertEqual(reply["user_expressions"]["a"]["data"], {"text/plain": "6"})
        self.assertEqual(reply["user_expressions"]["b"]["status"], "error")

    def test_input_is_asked_of_the_client_that_ran_the_cell(self) -> None:
        other = self.join()
        self.client.execute("word, _ := notebook.Password(`word?`); fmt.Print(word)", allow_stdin=True)
        self.assertEqual(self.client.get_stdin_msg(timeout=WAIT)["content"], {"prompt": "word?", "password": True})
        self.client.input("weft")
        self.assertEqual(self.await_print(self.client), "weft")
        self.assertRaises(queue.Empty, other.get_stdin_msg, timeout=0)


class Orphan(unittest.TestCase):
    def test_the_kernel_ends_with_its_parent(self) -> None:
        script = """
import sys, time
from jupyter_client import KernelManager
manager = KernelManager(kernel_name="weft-live", connection_file=sys.argv[1])
manager.start_kernel()
client = manager.client()
client.wait_for_ready(30)
client.execute("for {}")
print(flush=True)
time.sleep(100)
"""
        path = self.enterContext(tempfile.TemporaryDirectory()) + "/kernel.json"
        with subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as parent:
            assert parent.stdout
            self.assertEqual(parent.stdout.readline(), b"\n")
            parent.kill()
            # The kernel holds the pipe too, so it is at its end only when the kernel has gone.
            self.assertTrue(select.select([parent.stdout], [], [], WAIT)[0])
            self.assertEqual(parent.stdout.read(), b"")
