import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
PART = 3000  # bytes of the new file that can be written before the kill

# From the moment that the new file is opened, the system kills the process as it writes past PART.
KILL_AT_PART = f"""
import resource, signal, sys
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

def limit():
    resource.setrlimit(resource.RLIMIT_FSIZE, ({PART}, {PART}))

def on_opening(event, details):
    if event == "open" and ".tmp/new." in str(details[0]):
        limit()

sys.addaudithook(on_opening)
"""


@pytest.fixture
def kill_in_mid_write(tmp_path_factory):
    """Runs code that writes over a zip, has it killed, and proves that it was half way."""
    if sys.platform == "win32":
        pytest.skip("limits the size of files")

    def kill(code, path):
        old, system = path.read_bytes(), {"TMPDIR": str(tmp_path_factory.mktemp("system"))}
        command = [sys.executable, "-c", KILL_AT_PART + code, path]
        assert subprocess.call(command, cwd=ROOT, env=os.environ | system) == -signal.SIGXFSZ
        (torn,) = path.parent.glob(f".fuzzydesk-*.tmp/new{path.suffix}")
        assert torn.read_bytes().startswith(b"PK") and torn.stat().st_size <= PART
        assert not zipfile.is_zipfile(torn)
        assert path.read_bytes() == old

    return kill
