"""Write a first corpus for the fuzzer into the folder given. Needs NumPy and Pillow."""

import gzip
import io
import sys
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

BREAK = b"\n@@\n"
RELEASED = Path(__file__).parent.parent / "crates/eval/tests/fixtures/release"

TEXTS = [
    "Lfile,label\na/1.pgm,oak\n2.pgm,elm\nb/1,oak\n",
    "Lsep=;\nTitle\nfile;tags;group\na/1.pgm;['x' 'y'];1\n2.pgm;[];1\nb\\1.PGM;\"['y']\";2\n",
    'L,file,x,y\n0,a/1.pgm,1,0\n1,2.pgm,0,"1,234.5"\n2,b/1.pgm,1,1\n',
    "Olabel\n7.0\n[0 1]\na;b\n",
    "O# x y\n1 0,5\n2 -3\n3 1e3\n",
    "Sy_true,label,score\n1,1,0.5\n0,1,-2\n",
    "Su v 0.5 target\nu w -2 nontarget\n",
    "M,a,b\na,1,0.5\nb,0.5,1\n",
    "K2 2\n1 2 1 0 7 8\n3 4 1 0 9 9\n",
    "K2\n1\n1 2 1 0 1 7 8\n",
    "K1,2,1,0" + ",7" * 128,
    'X1\nProperties=species:S:1:pos:R:3 pbc="F F F" Lattice=[[1,0]] y=1.5D0 a={b}\nH 0 0 0\n',
    "X2\nenergy: -1\n6 0 0 0\nC12 1*^0 0 0\n\n1\nname=a label=b\nHe 0 0 0\n",
    'G<?xml version="1.0" encoding="latin1"?><graphml><key id="x" for="node" attr.type="int">'
    '<default>1</default></key><key id="y" attr.type="float"/><key id="label"/><key id="d" '
    'yfiles.type="g"/><!-- a --><graph edgedefault="directed"><data key="label">c</data><node '
    'id="a"><data key="y">2</data><data key="d"><Geometry x="1" y="2"/></data><graph/></node>'
    '<edge source="a" target="a"><data key="label"><![CDATA[b]]></data></edge></graph></graphml>',
    "T1, 2\n2, 1\n@@\n1\n1\n2\n@@\n1\n-1\n@@\n0\n1\n0\n@@\n7\n7\n@@\n1, 2\n3, 4\n5, 6\n@@\n0.5\n2",
    "PP5 2 1 65535\nabcd",
]


def npy(values: ArrayLike) -> bytes:
    """Return the file of an array."""
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def picture(mode: str, kind: str, **options: object) -> bytes:
    """Return the input for a small picture."""
    file = io.BytesIO()
    Image.radial_gradient("L").resize((9, 7)).convert(mode).save(file, kind, **options)
    return b"P" + file.getvalue()


def main() -> None:
    """Write the files."""
    arrays: list[ArrayLike] = [[0, 2, 3], np.ones((3, 2)), np.ones((3, 1), "f2"), [0, 1]]
    arrays += [["a", "b"], [b"c", b"d"], [[0, 1]], [7], np.ones(3), np.ones((2, 2)), [0.5, 2]]
    idx = b"\0\0\x08\x03" + b"\0\0\0\x01" * 3 + b"a"
    inputs = [text.encode() for text in TEXTS] + [
        b"Z" + BREAK.join(map(npy, arrays)),
        b"Z" + BREAK.join(map(npy, [arrays[0], np.ones((3, 3)), arrays[2], np.eye(2)])),
        b"N" + npy(np.eye(3, order="F"))[6:],
        b"N" + npy(["a", "b", "c"])[6:],
        b"I" + idx,
        b"I" + gzip.compress(idx),
        b"A" + (RELEASED / "cdk.fit").read_bytes(),
        b"J" + (RELEASED / "product.checkpoint").read_bytes(),
        *(picture(mode, "TIFF") for mode in ["1", "P", "LA", "RGBA", "CMYK", "F", "I"]),
        picture("P", "TIFF", big_tiff=True),
        picture("RGB", "JPEG", optimize=True)[:-2],
        picture("L", "JPEG", progressive=True)[:-2],
    ]
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for index, content in enumerate(inputs):
        (folder / f"seed-{index}").write_bytes(content)


if __name__ == "__main__":
    main()
