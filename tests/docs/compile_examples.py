"""Compiles each code example of the README and docs/.

Usage: compile_examples.py LANGUAGE COMMAND...

A block marked LANGUAGE is a whole program if it has a `main`, and otherwise a function's body, with the names of context.hpp.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
language, *command = sys.argv[1:]

includes = [f'#include "{HERE / "context.hpp"}"']
parts = []
for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(f"(?s)```{language}\n(.*?)```", text):
        includes += re.findall("(?m)^#include.*", block[1])
        code = re.sub("(?m)^#include.*", "", block[1])
        line = text.count("\n", 0, block.start(1)) + 1
        opening = "namespace example_{} {{" if "int main(" in code else "void example_{}() {{"
        parts.append(f'{opening.format(len(parts))}\n#line {line} "{page}"\n{code}}}')
if not parts:
    sys.exit(f"no examples are marked {language}")

with tempfile.TemporaryDirectory() as folder:
    source = Path(folder) / ("examples.cu" if language == "cuda" else "examples.cpp")
    source.write_text("\n".join(includes + parts), encoding="utf-8")
    sys.exit(
        subprocess.run(
            [*command, "-std=c++17", f"-I{ROOT / 'include'}", "-c", source], cwd=folder, check=False
        ).returncode
    )
