"""Generates the stubs from the protos while the wheel is built, so that the two cannot differ."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Stubs(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        protos = Path(self.root).parent.parent / "proto"
        self.scratch = tempfile.TemporaryDirectory()
        outputs = [f"--{kind}_out={self.scratch.name}" for kind in ("python", "pyi", "grpc_python")]
        files = sorted(protos.glob("memcar/v1/*.proto"))
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{protos}", *outputs, *files], check=True)
        stubs = Path(self.scratch.name, "memcar/v1")
        (stubs / "__init__.py").touch()
        build_data["force_include"][str(stubs)] = "memcar/v1"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
