import subprocess
import sys


def test_on_windows_the_command_says_to_use_wsl():
    program = "import sys; from fde_engine.__main__ import main; sys.platform = 'win32'; main()"
    done = subprocess.run([sys.executable, "-c", program, "--version"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "inside WSL" in done.stderr and "Traceback" not in done.stderr
