"""PyTorch's twins of tools.go, with the libraries that its users read files with."""

import importlib.util
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy
import torch
from timing import Modes, device

COLUMNS = 100
FOLDER = Path(__file__).parent  # temporary


def load_npy(rows: int) -> Modes:
    numpy.save(FOLDER / "x.npy", torch.randn(rows, COLUMNS).cpu().numpy())
    return {"NumPy": lambda: torch.from_numpy(numpy.load(FOLDER / "x.npy")).to(device())}


def load_safetensors(rows: int) -> Modes:
    if not importlib.util.find_spec("safetensors"):
        return {}
    from safetensors.torch import load_file, save_file

    save_file({"x": torch.randn(rows, COLUMNS)}, FOLDER / "x.safetensors")
    # On the CPU load_file only maps the file, so the copy is what reads it.
    return {"safetensors": lambda: load_file(FOLDER / "x.safetensors")["x"].to(device(), copy=True)}


def load_csv(rows: int, decimals: int | None = None) -> Modes:
    """Reads numbers spelt as weft saves them: in the fewest digits that give back the float64."""
    x = torch.randn(rows, COLUMNS).double().cpu().numpy()
    numpy.savetxt(FOLDER / "x.csv", x if decimals is None else x.round(decimals), "%s", ",")
    return {"NumPy": lambda: torch.from_numpy(numpy.loadtxt(FOLDER / "x.csv", delimiter=",")).to(device())}


def start_up(n: int) -> Modes:
    program = f"import torch; print(torch.ones({n}, device={device()!r}).sum().item())"
    return {"eager": lambda: subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)}


WORKLOADS: dict[str, Callable[[int], Modes]] = {
    "load-npy": load_npy,
    "load-safetensors": load_safetensors,
    "load-csv": load_csv,
    "load-csv-rounded": lambda rows: load_csv(rows, 6),
    "start-up": start_up,
}
