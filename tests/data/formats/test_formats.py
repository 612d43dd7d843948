import subprocess
import sys

from ellipsa.data.formats import SUFFIXES
from ellipsa.data.formats.files import table_files


def test_the_table_of_formats_loads_no_array_library():
    program = "import sys, ellipsa.data.formats; sys.exit(bool({'numpy', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_folder_gives_the_files_of_every_format_and_no_others(write, tmp_path):
    tables = {write("a,b\n1,2\n", f"day{suffix.upper()}") for suffix in SUFFIXES}
    write("", "notes.pdf")
    assert set(table_files(tmp_path)) == tables
