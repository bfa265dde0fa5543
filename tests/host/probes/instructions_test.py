"""Disassembles the instructions probe's kernels, for every architecture that the library has.

Each timed loop must hold the instruction that its row names, as often as the figure assumes, and
next to nothing else. Usage: instructions_test.py LIBRARY
"""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TABLE = Path(__file__).resolve().parents[3] / "lib/probes/instructions/table.hpp"
KERNEL = re.compile(r"_Z\w*time_instructionINS\w*?3row\d+(\w+?)ELi(\d+)E\w*")
LINE = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\w+\s+)?([A-Z][\w.]*)([^;]*);")

MOVE = r"MOV|IMAD\.(MOV\.)?U32"
WIDER_FENCE = r"STG\..*|(CGA)?ERRBAR|CCTL\..*"
MBARRIER_WAIT = r"SYNCS\.PHASECHK.*|LDS"
WGMMA_WAIT = r"WARPGROUP\..*"

# name: (the first architecture, the machine instruction, what may go with each of them)
ROWS = {
    "add_int32": (75, r"IADD3?|IMAD\.IADD"),
    "mad_int32": (75, r"IMAD"),
    "mul_hi_int32": (75, r"IMAD\.HI\.U32"),
    "lop3": (75, r"LOP3\.LUT"),
    "shf": (75, r"SHF\.L\.W.*"),
    "prmt": (75, r"PRMT"),
    "dp4a": (75, r"IDP\.4A.*"),
    "popc": (75, r"POPC"),
    "add_fp32": (75, r"FADD"),
    "fma_fp32": (75, r"FFMA"),
    "max_fp32": (75, r"FMNMX"),
    "fma_fp16": (75, r"HFMA2(\.MMA)?"),
    "fma_bf16": (80, r"HFMA2(\.MMA)?\.BF16_V2"),
    "fma_fp64": (75, r"DFMA"),
    "int32_to_fp32": (75, r"I2F|I2FP\.F32\.S32"),
    "fp32_to_int32": (75, r"F2I\.TRUNC.*"),
    "fp32_to_fp64": (75, r"F2F\.F64\.F32"),
    "fp32_to_fp16": (80, r"F2FP(\.F16\.F32)?\.PACK_AB"),
    "fp32_to_bf16": (80, r"F2FP\.BF16(\.F32)?\.PACK_AB"),
    "fp32_to_fp8": (89, r"F2FP\..*E4M3.*"),
    "ex2": (75, r"MUFU\.EX2"),
    "lg2": (75, r"MUFU\.LG2"),
    "rsqrt": (75, r"MUFU\.RSQ"),
    "sin": (75, r"MUFU\.SIN", r"FMUL\.RZ"),
    "tanh": (75, r"MUFU\.TANH"),
    "shfl": (75, r"SHFL\.BFLY"),
    "vote": (75, r"VOTE\.ANY"),
    "redux": (80, r"REDUX\.SUM", MOVE),
    "ldmatrix": (75, r"LDSM\.16\.M88\.4"),
    "ldmatrix_x1": (75, r"LDSM\.16\.M88"),
    "ldmatrix_trans": (75, r"LDSM\.16\.MT88\.4"),
    "stmatrix": (90, r"STSM\.16\.M88\.4"),
    "stmatrix_ldmatrix": (90, r"STSM\.16\.M88\.4", r"LDSM\.16\.M88\.4"),
    "syncthreads": (75, r"BAR\.SYNC.*"),
    "mbarrier": (80, r"(SYNCS|ATOMS)\.ARRIVE.*", MBARRIER_WAIT + r"|MEMBAR\.ALL\.CTA|LOP3.*|SEL"),
    "mbarrier_wait": (80, MBARRIER_WAIT, r"LOP3.*|SEL"),
    "fence_block": (75, r"MEMBAR\.ALL\.CTA", r"STG\..*"),
    "fence_cluster": (90, r"MEMBAR\.ALL\.GPU", WIDER_FENCE),
    "fence_device": (75, r"MEMBAR\.ALL\.GPU", WIDER_FENCE),
    "fence_system": (75, r"MEMBAR\.ALL\.SYS", WIDER_FENCE),
    "fence_sc_block": (75, r"MEMBAR\.SC\.CTA", r"STG\..*"),
    "fence_sc_device": (75, r"MEMBAR\.SC\.GPU", WIDER_FENCE),
    "fence_sc_system": (75, r"MEMBAR\.SC\.SYS", WIDER_FENCE),
    "fence_proxy_async": (90, r"FENCE\.VIEW\.ASYNC.*", r"STS|MEMBAR\.ALL\.CTA"),
    "mma": (80, r"HMMA\.16816\.F32"),
    "mma_k8": (75, r"HMMA\.1688\.F32"),
    "mma_fp16_sums": (80, r"HMMA\.16816\.F16"),
    "mma_bf16": (80, r"HMMA\.16816\.F32\.BF16"),
    "mma_tf32": (80, r"HMMA\.1688\.F32\.TF32"),
    "mma_int8": (80, r"IMMA\.16832\.S8\.S8"),
    "mma_fp8": (89, r"QMMA\.16832\.F32\.E4M3\.E4M3"),
    "mma_fp64": (80, r"DMMA\.8x?8x?4"),
    "mma_fp64_m16": (90, r"DMMA\.16x?8x?8"),
    "mma_sparse": (80, r"HMMA\.SP\.16832\.F32"),
    "mma_sparse_int8": (80, r"IMMA\.SP\.16864\.S8\.S8"),
    "wgmma": (90, r"HGMMA\.64x256x16\.F32"),
    "wgmma_registers": (90, r"HGMMA\.64x256x16\.F32"),
    **{f"wgmma_n{n}{a}": (90, rf"HGMMA\.64x{n}x16\.F32")
       for n in (8, 32, 64, 128) for a in ("", "_registers")},
    "wgmma_bf16": (90, r"HGMMA\.64x256x16\.F32\.BF16"),
    "wgmma_tf32": (90, r"HGMMA\.64x256x8\.F32\.TF32"),
    "wgmma_int8": (90, r"IGMMA\.64x256x32\.S8\.S8"),
    "wgmma_fp8": (90, r"QGMMA\.64x256x32\.F32\.E4M3\.E4M3"),
    "wgmma_sparse": (90, r"HGMMA\.SP\.64x256x32\.F32"),
    "wgmma_sparse_registers": (90, r"HGMMA\.SP\.64x256x32\.F32"),
    "wgmma_wait": (90, r"HGMMA\.64x256x16\.F32", WGMMA_WAIT),
    "wgmma_n64_wait": (90, r"HGMMA\.64x64x16\.F32", WGMMA_WAIT),
}
# These use one loop for both figures, or have only one figure.
ONE_LOOP = re.compile(r"stmatrix|syncthreads|mbarrier|fence|wgmma")
# The loop's count, comparison and branch, and a few moves at its end.
MOST_OTHERS = 10


def cuobjdump(*arguments, folder=None):
    return subprocess.run(["cuobjdump", *arguments], cwd=folder, check=True, text=True,
                          capture_output=True).stdout


def disassemble(library):
    """Yields the architecture, the row, the instructions in a pass, and the code of each kernel."""
    with tempfile.TemporaryDirectory() as folder:
        cuobjdump("--extract-elf", "all", library, folder=folder)
        texts = [cuobjdump("--dump-sass", cubin) for cubin in Path(folder).iterdir()
                 if b"time_instruction" in cubin.read_bytes()]
    for text in texts:
        architecture = re.search(r"code for sm_(\w+)", text)[1]
        for function in text.split("Function : ")[1:]:
            if kernel := KERNEL.match(function):
                code = [(int(at, 16), *rest) for at, *rest in LINE.findall(function)]
                yield architecture, kernel[1], int(kernel[2]), code


def loops_with(pattern, code):
    """The innermost loops that repeat such an instruction, and that the clock's readings enclose."""
    spans = [(int(operands.split()[-1], 16), at) for at, name, operands in code
             if name in ("BRA", "BRA.U")]
    found = []
    for first, last in sorted(spans, key=lambda span: span[1] - span[0]):
        body = [line for line in code if first <= line[0] <= last]
        count = sum(bool(re.fullmatch(pattern, name)) for _, name, _ in body)
        if count > 1 and not any(inner[0] in body for inner in found):
            found.append(body)
    clocks = [at for at, _, operands in code if "SR_CLOCKLO" in operands]
    runs = [(first, last) for first, last in spans
            if sum(first <= at <= last for at in clocks) == 2]
    return [body for body in found if any(a < body[0][0] and body[-1][0] < b for a, b in runs)]


def is_built(row, architecture):
    number = int(architecture.rstrip("af"))
    if row.startswith("wgmma") or row == "mma_fp64_m16":
        return architecture == "90a"
    return number >= ROWS[row][0] and not (row == "mma_fp8" and 90 <= number < 120)


def is_idle(name, operands):
    """Whether it only fills the stall after a long instruction."""
    return name == "NOP" or (name == "UIADD3" and operands.split()[0] == "URZ,")


class Kernels(unittest.TestCase):
    def test_every_row_of_the_table_is_checked_for_every_architecture(self):
        table = set(re.findall(r"^  row\((\w+),", TABLE.read_text(), re.MULTILINE))
        self.assertEqual(table, set(ROWS))
        for architecture in {kernel[0] for kernel in KERNELS}:
            self.assertEqual({row for at, row, _, _ in KERNELS if at == architecture}, table)

    def test_each_timed_loop_holds_its_instruction(self):
        for architecture, row, unroll, code in KERNELS:
            with self.subTest(architecture=architecture, row=row):
                _, named, *beside = ROWS[row]
                if row == "vote" and architecture == "75":
                    beside = [r"ISETP\..*"]  # there a vote is a ballot and a comparison
                loops = loops_with(named, code)
                if row.endswith("fp8") and architecture == "89" and not loops:
                    continue  # before CUDA 12.4
                expected = is_built(row, architecture) * (1 if ONE_LOOP.match(row) else 2)
                self.assertEqual(len(loops), expected)
                for loop in loops:
                    self.check(row, loop, unroll, named, beside)

    def check(self, row, loop, unroll, named, beside):
        own = [operands for _, name, operands in loop if re.fullmatch(named, name)]
        # The loop's count is an addition too, and Turing looks for divergence with a vote.
        self.assertIn(len(own) - unroll, (0, 1) if row in ("add_int32", "vote") else (0,))
        others = [name for _, name, operands in loop if not is_idle(name, operands)
                  and not any(re.fullmatch(pattern, name) for pattern in (named, *beside))]
        self.assertLessEqual(len(others), max(MOST_OTHERS, unroll // 16), others)
        if row.startswith("wgmma"):
            waits = sum(name.startswith("WARPGROUP.DEPBAR") for _, name, _ in loop)
            self.assertEqual(waits, unroll if row.endswith("_wait") else 0)
            for operands in own:
                a_in_registers = not operands.split(",")[1].strip().startswith("gdesc")
                self.assertEqual(a_in_registers, row.endswith("_registers"))


if __name__ == "__main__":
    LIBRARY = Path(sys.argv.pop(1)).resolve()
    if not (shutil.which("cuobjdump") and shutil.which("nvdisasm")):
        print("skipped: no cuobjdump or no nvdisasm")
        sys.exit(77)
    if "sm_" not in cuobjdump("--list-elf", LIBRARY):
        print("skipped: this build has only PTX")
        sys.exit(77)
    KERNELS = list(disassemble(LIBRARY))
    assert KERNELS, "the library has none of the probe's kernels"
    unittest.main()
