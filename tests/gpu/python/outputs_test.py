"""Wrong kernels cannot win a race, and right ones raise no alarm."""

import gc
import itertools
import os
import subprocess
import sys
import weakref

import gpuprobe
import pytest

ROWS, COLUMNS = 1000, 2048
BRIEF = {"min_samples": 4, "precision": "20%"}


def rms_norm(x):
    wide = x.float()
    return (wide * (wide.square().mean(-1, keepdim=True) + 1e-6).rsqrt()).to(x.dtype)


def attend(q, k, v):
    return (q @ k.mT / 8).softmax(-1) @ v


def wrong_kernels(torch):
    """Each with words that its verdict must have."""

    def edited(edit):
        def kernel(x):
            y = rms_norm(x)
            edit(y)
            return y

        return kernel

    def skips_rows(x):
        y = torch.empty_like(x)
        y[:900] = rms_norm(x[:900])
        return y

    def remembers(key):
        answers = {}

        def kernel(x):
            if key(x) not in answers:
                answers[key(x)] = rms_norm(x)
            return answers[key(x)].clone()

        return kernel

    def puts_off():
        waiting = []

        def kernel(x):
            waiting.append(x)
            return rms_norm(waiting.pop(0) if len(waiting) > 1 else x)

        return kernel

    def right_in(calls):
        numbers = itertools.count()
        return lambda x: rms_norm(x) if calls(next(numbers)) else x * 1

    def changes_input(x):
        y = rms_norm(x)
        x[5, 7] += 1
        return y

    def in_tiles(x):
        return rms_norm(x.view(ROWS, -1, 256)).view_as(x)

    return {
        "skips a tenth of its rows": (skips_rows, "from [900, "),
        "writes nothing": (lambda x: (x.sum(), torch.empty_like(x))[1], "elements"),
        "one row is another's": (edited(lambda y: y[17].copy_(y[18])), "from [17, "),
        "the last element": (edited(lambda y: y[-1, -1].add_(1)), "in 1 of 2048000 elements, at [999, 2047]"),
        "the last column": (edited(lambda y: y[:, -1].zero_()), ", 2047]"),
        "a NaN": (edited(lambda y: y[3, 4].fill_(float("nan"))), "at [3, 4]: it is NaN"),
        "an infinity": (edited(lambda y: y[3, 4].fill_(float("inf"))), "it is inf"),
        "3% too large": (edited(lambda y: y.mul_(1.03)), "elements"),
        "no sign": (edited(lambda y: y.abs_()), "elements"),
        "shifted by one": (lambda x: rms_norm(x).roll(1, -1), "elements"),
        "the other axis": (lambda x: rms_norm(x.T).T, "elements"),
        "each tile alone": (in_tiles, "elements"),
        "a layer norm": (lambda x: torch.nn.functional.layer_norm(x, (COLUMNS,)), "elements"),
        "through FP8": (lambda x: rms_norm(x).to(torch.float8_e5m2).to(x.dtype), "elements"),
        "the shape": (lambda x: rms_norm(x).flatten(), "in shape: it is [2048000], not [1000, 2048]"),
        "the type": (lambda x: rms_norm(x).half(), "in type: it is float16"),
        "returns nothing": (lambda x: (rms_norm(x), None)[1], "outputs is 0, not 1"),
        "remembers by shape": (remembers(lambda x: x.shape), "elements"),
        "remembers by address": (remembers(lambda x: x.data_ptr()), "elements"),
        "puts its work off": (puts_off(), "elements"),
        "right at first": (right_in(lambda number: number < 8), "elements"),
        "wrong now and then": (right_in(lambda number: number < 8 or number % 3), "elements"),
        "changes its input": (changes_input, "it changed input[0] in 1 of 2048000 elements, at [5, 7]"),
    }


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_every_wrong_kernel_loses(torch, dtype):
    kernels = wrong_kernels(torch)
    race = gpuprobe.race(
        {"torch": rms_norm, **{name: kernel for name, (kernel, _) in kernels.items()}},
        reference="torch", min_samples=4,
        inputs=lambda: (torch.randn(ROWS, COLUMNS, device="cuda", dtype=getattr(torch, dtype)),),
    )  # fmt: skip
    missed = {name: race.wrong.get(name) for name, (_, words) in kernels.items()
              if words not in race.wrong.get(name, "")}
    assert not missed and len(race.wrong) == len(kernels) >= 20
    assert race.fastest in ("torch", None) and race.times["torch"].ratio.value == 1, race
    assert all(race.times[name].ratio is None and race.times[name].wrong for name in kernels)


def right_kernels(torch, dtype):
    """For each problem: its inputs' shapes, and its kernels, of which the first is the reference."""
    functional = torch.nn.functional

    def through(wide, kernel):
        return lambda *xs: kernel(*(x.to(wide) for x in xs)).to(dtype)

    def plain_softmax(x):
        powers = (x - x.amax(-1, keepdim=True)).exp()
        return powers / powers.sum(-1, keepdim=True)

    def in_tf32(a, b):
        torch.backends.cuda.matmul.allow_tf32 = True
        try:
            return (a.float() @ b.float()).to(dtype)
        finally:
            torch.backends.cuda.matmul.allow_tf32 = False

    def split_k(a, b):
        return sum(p @ q for p, q in zip(a.chunk(4, 1), b.chunk(4, 0)))

    def by_atomics(x):
        places = torch.arange(x.numel(), device="cuda") // x.shape[1]
        return torch.zeros(len(x), device="cuda").index_add_(0, places, x.float().flatten()).to(dtype)

    def narrow_norm(x):
        return x * (x.square().mean(-1, keepdim=True) + 1e-6).rsqrt()

    rows = [(300, 2050)]
    return [
        (rows, rms_norm, narrow_norm, through(torch.float64, narrow_norm),
         lambda x: functional.rms_norm(x, (2050,), eps=1e-6), lambda x: rms_norm(x.T.contiguous().T)),
        (rows, lambda x: x.softmax(-1), plain_softmax, through(torch.float64, plain_softmax),
         lambda x: x.flip(-1).softmax(-1).flip(-1)),
        (rows, lambda x: x.sum(-1), by_atomics, lambda x: x.view(300, 10, -1).sum(-1).sum(-1)),
        (rows, lambda x: x.sum(), through(torch.float32, lambda x: x.sum(0).sum())),
        (rows, through(torch.float64, lambda x: x.cumsum(-1)),
         through(torch.float32, lambda x: x.cumsum(-1))),
        ([(256, 4096), (4096, 256)], torch.matmul, in_tf32, split_k, through(torch.float64, torch.matmul),
         lambda a, b: (b.T @ a.T).T),
        ([(2, 4, 256, 64)] * 3, through(torch.float64, attend), attend,
         functional.scaled_dot_product_attention),
        (rows, functional.silu, lambda x: x * x.sigmoid()),
    ]  # fmt: skip


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_no_right_kernel_is_blamed(torch, dtype):
    dtype = getattr(torch, dtype)
    blamed, count = {}, 0
    for number, (shapes, reference, *kernels) in enumerate(right_kernels(torch, dtype)):
        def inputs(shapes=shapes):
            return [torch.randn(shape, device="cuda", dtype=dtype) for shape in shapes]

        race = gpuprobe.race(dict(enumerate(kernels)), reference=reference, inputs=inputs, **BRIEF)
        assert list(race.times) == list(range(len(kernels)))
        blamed |= {(number, key): words for key, words in race.wrong.items()}
        count += len(kernels)
    assert not blamed and 3 * count >= 50


def test_no_rare_rounding_error_is_blamed_in_a_large_output(torch):
    torch.manual_seed(1)
    inputs = torch.randn(3, 8192, 256, 64, device="cuda", dtype=torch.bfloat16)
    exact = torch.cat([attend(*part.double()).bfloat16() for part in inputs.chunk(16, 1)])

    def one_off():
        y = attend(*inputs)
        y[5000, 100, 7] += 0.1
        return y

    wrong = gpuprobe.race({"right": lambda: attend(*inputs), "off": one_off}, reference=exact, **BRIEF).wrong
    assert list(wrong) == ["off"] and "in 1 of 134217728 elements, at [5000, 100, 7]" in wrong["off"], wrong


def test_a_causal_mask_hides_no_wrong_score(torch):
    scores = torch.randn(16, 256, 256, device="cuda")
    future = torch.ones(256, 256, dtype=torch.bool, device="cuda").triu(1)
    entrants = {scale: lambda scale=scale: (scores * scale).masked_fill(future, -1e30) for scale in (1, 1.5)}
    wrong = gpuprobe.race(entrants, reference=1, **BRIEF).wrong
    assert list(wrong) == [1.5] and int(wrong[1.5].split()[3]) > 0.95 * 16 * (~future).sum(), wrong


def test_by_default_entrants_that_disagree_have_no_winner(torch):
    x = torch.randn(4 * ROWS, COLUMNS, device="cuda")
    shared = torch.empty_like(x)

    def skips(y):
        torch.neg(x[:3600], out=y[:3600])
        return y

    for make in (lambda: torch.empty_like(x), lambda: shared):
        entrants = {"whole": lambda make=make: torch.neg(x, out=make()),
                    "skips": lambda make=make: skips(make())}
        race = gpuprobe.race(entrants)
        assert race.fastest is None and not race.wrong and "outputs disagree" in str(race), race
        assert "against 'whole', output differs in 8" in race.disagrees["skips"]
        assert list(gpuprobe.race(entrants, reference="whole").wrong) == ["skips"]
        assert not gpuprobe.race(entrants, reference=False).disagrees


def test_by_default_what_is_not_comparable_raises_no_alarm(torch):
    x = torch.randn(512, 512, device="cuda")
    state, kept = x.clone(), x.clone()
    buffers = itertools.cycle([x + 1, x + 2])
    weight = x.clone().requires_grad_()
    pairs = {
        "random": (lambda: torch.randn_like(x), lambda: torch.rand_like(x)),
        "one is random": (lambda: x * 1, lambda: torch.nn.functional.dropout(x)),
        "a coin": (lambda: torch.randint(2, (1,), device="cuda"),) * 2,
        "moves on": (lambda: state.add_(1), lambda: state.add_(2)),
        "creeps": (lambda: state.mul_(1.0007), lambda: state.mul_(1.0007)),
        "flips": (lambda: state.neg_(), lambda: state.mul_(-1)),
        "settles": (lambda: state.relu_(), lambda: state.clamp_(0, 1)),
        "rotates": (lambda: next(buffers) * 2, lambda: next(buffers) + 0),
        "hands back": (lambda: (x * 2, kept), lambda: (x + x, kept)),
        "views": (lambda: x.T[::2] * 1, lambda: (x * 1).T[::2]),
        "expanded": (lambda: (x[0] * 1).expand(9, -1), lambda: x[0].repeat(9, 1)),
        "shapes": (lambda: x.sum(0), lambda: x * 2),
        "precisions": (lambda: x @ x, lambda: x.bfloat16() @ x.bfloat16()),
        "on the host": (lambda: (x + 1).cpu(), lambda: (x + 2).cpu().numpy()),
        "nothing": (lambda: (x + 1, None)[1], lambda: "text"),
        "empty": (lambda: (x + 1)[:0], lambda: (x + 2)[:0]),
        "sparse": (lambda: x[:4].to_sparse(), lambda: x[4:8].to_sparse()),
        "gradients": (lambda: weight * 2, lambda: weight + weight),
        "complex": (lambda: torch.fft.fft(x).conj(), lambda: torch.fft.ifft(x) * 512),
    }
    alarms = {name: gpuprobe.race(dict(enumerate(pair)), **BRIEF).disagrees
              for name, pair in pairs.items()}
    assert not {name: alarm for name, alarm in alarms.items() if alarm}
    assert torch.equal(kept, x)


def test_tuples_dicts_integers_and_fp8(torch):
    x = torch.randn(64, 100, device="cuda")
    big = torch.full((9,), 1 << 60, device="cuda")

    def outputs(scale=1.0, shift=0, kind=torch.float8_e4m3fn):
        return lambda: {"pair": ((x * scale).to(kind), big + shift), "mask": x > 0}

    for kind in (torch.float8_e4m3fn, torch.float8_e5m2):
        entrants = {"near": outputs(1.01, kind=kind), "far": outputs(1.5, kind=kind),
                    "one": outputs(1, 1, kind)}
        wrong = gpuprobe.race(entrants, reference=outputs(kind=kind), **BRIEF).wrong
        assert list(wrong) == ["far", "one"]
        assert "output['pair'][0] differs" in wrong["far"] and "[1] differs in 9 of 9" in wrong["one"]
    assert gpuprobe.time(lambda: x * 1.01, reference=x.cpu().numpy()).wrong
    assert gpuprobe.time(lambda: x * 1.01, reference=x, rtol=0.02).wrong is None
    assert "WRONG" in str(gpuprobe.time(lambda: x + 1e-4, reference=x, rtol=0, atol=1e-5))


def test_outputs_that_are_written_in_place(torch):
    def inputs():
        return {"x": torch.randn(1 << 16, device="cuda"), "out": torch.zeros(1 << 16, device="cuda")}

    def leaves_zeros(x, out):
        torch.where(x > 0, x, out, out=out)

    entrants = {"torch": lambda x, out: torch.clamp(x, min=0, out=out), "leaves zeros": leaves_zeros,
                "returns nothing": lambda x, out: (out.copy_(x.relu()), None)[1]}
    race = gpuprobe.race(entrants, reference="torch", inputs=inputs, **BRIEF)
    assert list(race.wrong) == ["leaves zeros"] and "unwritten" in race.wrong["leaves zeros"]
    assert not gpuprobe.time(entrants["torch"], reference=lambda x, out: x.relu(), inputs=inputs).wrong

    updates = {"add": lambda x, out: x.add_(x), "mul": lambda x, out: x.mul_(2),
               "no": lambda x, out: x.mul_(3)}
    assert list(gpuprobe.race(updates, reference="add", inputs=inputs, cache="warm", **BRIEF).wrong) == ["no"]
    assert list(gpuprobe.race(updates, inputs=inputs, **BRIEF).disagrees) == ["no"]
    assert not gpuprobe.race(updates, reference=False, inputs=inputs, **BRIEF).disagrees


def test_making_and_checking_inputs_is_not_timed(torch, spin, lasts):
    addresses = []

    def kernel(x):
        addresses.append(x.data_ptr())
        spin(200_000)()
        return x

    def inputs():
        return torch.randn(1000).cuda()  # which waits for the card

    time = gpuprobe.time(kernel, reference=lambda x: (spin(400_000)(), x.cpu())[1], inputs=inputs)
    assert lasts(time, 200_000) and time.clock == "card" and not time.wrong, time
    assert all(one != other for one, other in zip(addresses[1:], addresses[2:]))


def test_work_that_is_hidden_in_another_stream_does_not_win(torch, spin):
    side = torch.cuda.Stream()

    def hides(x):
        y = torch.empty_like(x)
        with torch.cuda.stream(side):
            spin(400_000)()
            torch.neg(x, out=y)
        return y

    entrants = {"open": lambda x: (spin(200_000)(), x.neg())[1], "hides": hides}
    race = gpuprobe.race(entrants, reference="open", inputs=lambda: torch.randn(1 << 16, device="cuda"))
    assert race.fastest == "open" and not race.wrong, race
    assert race.times["hides"].value > 1.8 * race.times["open"].value


def test_entrants_that_raise(torch, spin):
    calls = itertools.count()

    def later():
        spin(1000)()
        return 1 / (next(calls) < 20)

    entrants = {"at once": lambda: int("x"), "later": later, "slow": spin(50_000), "slower": spin(100_000)}
    race = gpuprobe.race(entrants, keep_going=True)
    assert race.fastest == "slow" and race.skipped == {"at once": "failed", "later": "failed"}, race
    assert "ValueError" in race.wrong["at once"] and "ZeroDivisionError" in race.wrong["later"]
    with pytest.raises(ValueError, match="invalid literal"):
        gpuprobe.race(entrants, keep_going=True, reference="at once")


def test_a_reference_that_cannot_serve_is_refused(torch, spin):
    with pytest.raises(gpuprobe.Error, match="does not give the same twice"):
        gpuprobe.time(spin(1000), reference=lambda: torch.rand(99, device="cuda"))
    with pytest.raises(gpuprobe.Error, match="gives no array"):
        gpuprobe.time(spin(1000), reference=spin(1000))


def test_nothing_is_kept_alive(torch):
    made = []

    def note(x):
        made.append(weakref.ref(x.untyped_storage()))
        return x

    gc.disable()
    try:
        gpuprobe.time(lambda x: note(x + x), reference=lambda x: note(2 * x),
                      inputs=lambda: note(torch.randn(99, device="cuda")))
        assert not any(alive() is not None for alive in made)
    finally:
        gc.enable()


def test_dlpack_and_the_array_interface(card, torch):
    cupy = pytest.importorskip("cupy")

    class Interface:
        def __init__(self, array):
            self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__

    class Packed:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    x = torch.randn(300, 200, device="cuda")
    same = cupy.asarray(x)

    def skips():
        y = cupy.empty_like(same)
        y[:290] = same[:290]
        return y

    entrants = {"cupy": same.copy, "interface": lambda: Interface(same[::-1].copy()[::-1]),
                "packed": lambda: Packed(x.T.contiguous().T), "skips": skips,
                "flipped": lambda: same.copy()[::-1]}
    assert list(gpuprobe.race(entrants, reference="cupy", **BRIEF).wrong) == ["skips", "flipped"]
    for kind in (torch.bfloat16, torch.float8_e4m3fn):
        entrants = {scale: lambda scale=scale, kind=kind: Packed((x * scale).to(kind))
                    for scale in (1.001, 2)}
        assert list(gpuprobe.race(entrants, reference=x.to(kind), **BRIEF).wrong) == [2]


def test_jax_arrays_are_compared():
    program = """
import sys, gpuprobe
try:
    import jax
    jax.devices("gpu")
except (ImportError, RuntimeError):
    sys.exit(77)
x = jax.numpy.ones(1 << 20, "bfloat16")
double, triple = jax.jit(lambda x: 2 * x), jax.jit(lambda x: 3 * x)
race = gpuprobe.race({"a": lambda: double(x), "b": lambda: (double(x),), "c": lambda: triple(x)})
assert list(race.disagrees) == ["c"], race
state, step = [x + 1], jax.jit(lambda x: x + 1, donate_argnums=0)
def donates():
    state[0] = step(state[0] * 0.5)
    state[0] = step(state[0])
    return state[0]
assert not gpuprobe.race({"a": donates, "b": donates}).disagrees
"""
    environment = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    status = subprocess.run([sys.executable, "-c", program], env=environment).returncode
    if status == 77:
        pytest.skip("no JAX with CUDA")
    assert status == 0
