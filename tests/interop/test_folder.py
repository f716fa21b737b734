"""`--documents` keeps a shared collection in step with a folder."""

import shutil
from pathlib import Path

import pytest

from sidecar import Sidecar, eventually, refused_start
from wire import Json, said

SCOPE = {"user_id": "ann", "session_id": "monday"}
RETURNS = "# Returns\n\nA kettle may be returned within {} days.\n"


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    (tmp_path / "documents").mkdir()
    return tmp_path / "documents"


def listed(memcar: Sidecar, name: str = "mounted", tenant: str = "") -> dict[str, Json]:
    answer = memcar.call("ListDocuments", scope={"tenant": tenant}, collection={"name": name, "shared": True})
    return {document["id"]: document for document in answer.get("documents", [])}


def found(memcar: Sidecar, tenant: str = "") -> str:
    return str(memcar.call("Search", scope=SCOPE | {"tenant": tenant}, query="kettle"))


def test_it_follows_additions_edits_and_deletions(tmp_path: Path, folder: Path) -> None:
    (folder / "returns.md").write_text(RETURNS.format("thirty"))
    for name in ["hours.txt", ".draft.md", "logo.png"]:
        (folder / name).write_text("We open at nine.")
    with Sidecar(tmp_path / "data", "--documents", str(folder)) as memcar:
        eventually(lambda: listed(memcar).keys() == {"returns.md", "hours.txt"})
        question = said("Within how many days may a kettle be returned?")
        assert "thirty" in str(memcar.call("BuildPrompt", scope=SCOPE, messages=question, max_prompt_tokens=2000))

        (folder / "returns.md").write_text(RETURNS.format("ninety"))
        (folder / "hours.txt").unlink()
        (folder / "中文").mkdir()
        (folder / "中文/退货.md").write_text("三十天内可以退货。")
        eventually(lambda: listed(memcar).keys() == {"returns.md", "中文/退货.md"})
        assert "ninety" in found(memcar) and "thirty" not in found(memcar)

        memcar.kill()
        shutil.rmtree(folder)
        folder.mkdir()
        memcar.start()
        eventually(lambda: listed(memcar) == {})


def mount(folder: Path, version: str, files: dict[str, str]) -> None:
    """Updates the folder in the steps that a kubelet takes for a ConfigMap."""
    (folder / version).mkdir()
    for name, text in files.items():
        (folder / version / name).write_text(text)
    (folder / "..data_tmp").symlink_to(version)
    (folder / "..data_tmp").replace(folder / "..data")
    for name in files.keys() - {path.name for path in folder.iterdir()}:
        (folder / name).symlink_to(f"..data/{name}")
    for path in list(folder.iterdir()):
        if path.name not in {*files, version, "..data"}:
            path.unlink() if path.is_symlink() else shutil.rmtree(path)


def test_it_follows_a_config_map_into_the_collection_and_tenant_it_is_given(tmp_path: Path, folder: Path) -> None:
    mount(folder, "..1", {"returns.md": RETURNS.format("thirty"), "same.md": "We ship.", "old.md": "We fax."})
    flags = ["--documents", str(folder), "--documents-collection", "help", "--documents-tenant", "shop"]
    with Sidecar(tmp_path / "data", *flags) as memcar:
        eventually(lambda: listed(memcar, "help", "shop").keys() == {"returns.md", "same.md", "old.md"})
        same = listed(memcar, "help", "shop")["same.md"]
        mount(folder, "..2", {"returns.md": RETURNS.format("ninety"), "same.md": "We ship.", "new.md": "We chat."})
        eventually(lambda: listed(memcar, "help", "shop").keys() == {"returns.md", "same.md", "new.md"})
        assert "ninety" in found(memcar, "shop") and "kettle" not in found(memcar, "bank")
        assert listed(memcar, "help", "shop")["same.md"] == same


def test_a_file_that_cannot_be_stored_holds_up_no_other(tmp_path: Path, folder: Path) -> None:
    deep = folder.joinpath(*["a" * 200] * 8)
    deep.mkdir(parents=True)
    (deep / "long-name.md").write_text("Its id is too long.")
    (folder / "latin.md").write_bytes("Café".encode("latin-1"))
    for name in ["old.md", "same.md"]:
        (folder / name).write_text("We ship.")
    with Sidecar(tmp_path / "data", "--documents", str(folder)) as memcar:
        eventually(lambda: listed(memcar).keys() == {"old.md", "same.md"})
        eventually(lambda: memcar.logged("not wholly in its collection"))
        (folder / "old.md").unlink()
        eventually(lambda: listed(memcar).keys() == {"same.md"})


def test_a_missing_folder_or_a_bad_name_stops_the_start(tmp_path: Path, folder: Path) -> None:
    assert "--documents is refused" in refused_start(tmp_path / "data", "--documents", str(folder / "missing"))
    flags = ["--documents", str(folder), "--documents-collection", "n" * 2000]
    assert "--documents" in refused_start(tmp_path / "data", *flags)
