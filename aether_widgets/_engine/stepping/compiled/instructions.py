"""Writes LLVM's intermediate language in ordinary Python.

`Traced` stands in for a NumPy array, or for one integer, and writes instructions instead of
computing. Running a rule's array form on it yields the rule's kernel, for any dimension and integer
width. `Code` adds variables, arrays, loops and branches.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.lib.mixins import NDArrayOperatorsMixin

from aether_widgets._base.numbers import divide_up
from aether_widgets._engine.stepping.compiled.backend import FUNCTION_NAME

_ARITHMETIC = {
    np.add: "add",
    np.subtract: "sub",
    np.multiply: "mul",
    np.floor_divide: "udiv",
    np.bitwise_or: "or_",
    np.bitwise_and: "and_",
    np.bitwise_xor: "xor",
    np.right_shift: "lshr",
}
_COMPARISONS = {
    np.less: "<",
    np.less_equal: "<=",
    np.equal: "==",
    np.not_equal: "!=",
    np.greater_equal: ">=",
    np.greater: ">",
}

INDEX = ir.IntType(64)


class Traced(NDArrayOperatorsMixin):
    """Supports + - * | & ^ abs, comparisons, `np.minimum`, `np.maximum`, `np.where`, // and >>.

    `//` is right only for numbers that are not negative, and an array's divisor must be a constant.
    `>>` takes its number as unsigned. Like NumPy's, these integers wrap around.
    """

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> "Traced":
        if method != "__call__" or options:
            raise TypeError(f"{ufunc.__name__} cannot be compiled in this form")
        builder = self.builder
        a, b = operand(inputs[0], self.value.type), operand(inputs[-1], self.value.type)
        if ufunc is np.multiply and getattr(b.type, "element", b.type).width == 1:
            result = builder.select(b, a, operand(0, a.type))
        elif ufunc is np.floor_divide and isinstance(a.type, ir.VectorType):
            result = divide(builder, a, inputs[-1])
        elif ufunc in _ARITHMETIC:
            result = getattr(builder, _ARITHMETIC[ufunc])(a, b)
        elif ufunc in _COMPARISONS:
            result = builder.icmp_signed(_COMPARISONS[ufunc], a, b)
        elif ufunc in (np.maximum, np.minimum):
            wins = builder.icmp_signed(">" if ufunc is np.maximum else "<", a, b)
            result = builder.select(wins, a, b)
        elif ufunc is np.negative:
            result = builder.sub(operand(0, a.type), a)
        elif ufunc is np.absolute:
            return self.__array_ufunc__(np.maximum, method, self, -self)
        else:
            raise TypeError(f"{ufunc.__name__} cannot be compiled")
        return Traced(builder, result)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> "Traced":
        if function is not np.where:
            raise TypeError(f"{function.__name__} cannot be compiled")
        condition, *choices = args
        kind = next(choice for choice in choices if isinstance(choice, Traced)).value.type
        chosen = self.builder.select(condition.value, *(operand(item, kind) for item in choices))
        return Traced(self.builder, chosen)

    def any(self) -> "Traced":
        """Whether any lane is not zero."""
        kind = self.value.type
        if self.builder.module.triple.startswith("wasm") and kind.count * kind.element.width > 128:
            # LLVM aborts on a longer one, so its halves are merged first.
            lanes, half = list(range(kind.count)), kind.count // 2
            merged: Traced = self.shuffled(self, lanes[:half]) | self.shuffled(self, lanes[half:])
            return merged.any()
        bits = self.builder.bitcast(self.value, ir.IntType(kind.count * kind.element.width))
        return Traced(self.builder, self.builder.icmp_unsigned("!=", bits, bits.type(0)))

    def as_bits(self) -> "Traced":
        """An integer with a bit for each lane, from a vector of flags."""
        bits = self.builder.bitcast(self.value, ir.IntType(self.value.type.count))
        return Traced(self.builder, self.builder.zext(bits, INDEX))

    def max(self) -> "Traced":
        """The highest lane, found by folding the vector in halves."""
        folded: Any = self
        count = self.value.type.count
        for gap in (1 << bit for bit in reversed(range(count.bit_length() - 1))):
            folded = np.maximum(folded, folded.shuffled(folded, [n ^ gap for n in range(count)]))
        return Traced(self.builder, self.builder.extract_element(folded.value, ir.IntType(32)(0)))

    def widened(self, kind: Any) -> "Traced":
        return Traced(self.builder, self.builder.sext(self.value, kind))

    def narrowed(self, kind: Any) -> "Traced":
        return Traced(self.builder, self.builder.trunc(self.value, kind))

    def in_every_lane(self, kind: Any) -> "Traced":
        """Of a vector of this type. It must be an integer of 64 bits."""
        lane = self.builder.trunc(self.value, kind.element)
        first = Traced(self.builder, self.builder.insert_element(Filled(kind, 0), lane, INDEX(0)))
        return first.shuffled(first, [0] * kind.count)

    def joined(self, following: "Traced", first_lane: int) -> "Traced":
        """The vector that begins at this lane, and runs on into the following vector."""
        return self.shuffled(following, [first_lane + n for n in range(self.value.type.count)])

    def shuffled(self, other: "Traced", lanes: list[int]) -> "Traced":
        order = ir.VectorType(ir.IntType(32), len(lanes))(lanes)
        return Traced(self.builder, self.builder.shuffle_vector(self.value, other.value, order))


def operand(item: Any, kind: Any) -> Any:
    """A stand-in's own value, or a Python integer in every lane of this type."""
    if isinstance(item, Traced):
        return item.value
    return Filled(kind, int(item)) if isinstance(kind, ir.VectorType) else kind(int(item))


class Filled(ir.Value):  # type: ignore[misc]
    """The same number in every lane. llvmlite's own constants write out each one, which is slow."""

    def __init__(self, kind: Any, number: int) -> None:
        self.type, self._number = kind, number

    def get_reference(self) -> str:
        return f"splat ({self.type.element} {self._number})"

    def __str__(self) -> str:
        return f"{self.type} {self.get_reference()}"


class Code:
    """The body of a function, as it is being written."""

    def __init__(self, function: Any) -> None:
        self.builder = ir.IRBuilder(function.append_basic_block("entry"))

    def index(self, number: Any) -> Any:
        """A Python integer, a flag or a narrower integer, as one of 64 bits."""
        value = operand(number, INDEX)
        widen = self.builder.zext if value.type.width == 1 else self.builder.sext
        return Traced(self.builder, widen(value, INDEX))

    def when(self, condition: Any) -> AbstractContextManager[Any]:
        branch: AbstractContextManager[Any] = self.builder.if_then(condition.value)
        return branch

    @contextmanager
    def repeat(self) -> Iterator[Any]:
        """What is written inside becomes a loop. Yields a function: go on only while this holds."""
        builder = self.builder
        start, after = builder.append_basic_block("repeat"), builder.append_basic_block("after")

        def go_on_while(condition: Any) -> None:
            rest = builder.append_basic_block("rest")
            builder.cbranch(condition.value, rest, after)
            builder.position_at_end(rest)

        builder.branch(start)
        builder.position_at_end(start)
        yield go_on_while
        builder.branch(start)
        builder.position_at_end(after)

    @contextmanager
    def for_range(self, start: Any, stop: Any, stride: int = 1) -> Iterator[Any]:
        counter = Variable(self, start)
        with self.repeat() as go_on_while:
            index = counter.value
            go_on_while(index < stop)
            yield index
            counter.value = index + stride


class Variable:
    """The optimiser keeps it in a register."""

    def __init__(self, code: Code, initial: Any, kind: Any = INDEX) -> None:
        self._builder, self._kind = code.builder, kind
        block = self._builder.block
        self._builder.position_at_start(self._builder.function.entry_basic_block)
        self._address = self._builder.alloca(kind)
        self._builder.position_at_end(block)
        self.value = initial

    @property
    def value(self) -> Any:
        return Traced(self._builder, self._builder.load(self._address))

    @value.setter
    def value(self, new: Any) -> None:
        self._builder.store(operand(new, self._kind), self._address)


class Memory:
    """An array of integers or of vectors, at an address."""

    def __init__(self, code: Code, address: Any, kind: Any) -> None:
        self._builder, self._kind = code.builder, kind
        self._start = self._builder.inttoptr(address.value, kind.as_pointer())

    def __getitem__(self, index: Any) -> Any:
        return Traced(self._builder, self._builder.load(self.pointer(index), align=1))

    def __setitem__(self, index: Any, item: Any) -> None:
        self._builder.store(operand(item, self._kind), self.pointer(index), align=1)

    def pointer(self, index: Any) -> Any:
        return self._builder.gep(self._start, [operand(index, INDEX)])


def new_kernel(triple: str) -> tuple[Any, Code, Memory]:
    """A module with one function, its empty body, and the array of words that is its argument."""
    module = ir.Module()
    module.triple = triple
    signature = ir.FunctionType(ir.VoidType(), [INDEX.as_pointer()])
    function = ir.Function(module, signature, FUNCTION_NAME)
    code = Code(function)
    address = Traced(code.builder, code.builder.ptrtoint(function.args[0], INDEX))
    return module, code, Memory(code, address, INDEX)


def divide(builder: Any, dividend: Any, divisor: int) -> Any:
    """A vector by a constant, more quickly than LLVM where there is a way.

    Each way takes the lanes in pairs, as the low and the high half of one wider lane, and
    multiplies by a reciprocal. Both are exact for any dividend that is not negative.
    """
    kind, triple = dividend.type, builder.module.triple
    bits = kind.element.width
    if divisor & (divisor - 1):  # a power of two is only a shift
        if triple.startswith("x86") and bits == 8:
            return _by_high_products(builder, dividend, divisor)
        if triple.startswith("wasm") and bits <= 16:  # LLVM would divide lane by lane
            return _by_low_products(builder, dividend, divisor)
    return builder.udiv(dividend, Filled(kind, divisor))


def _by_high_products(builder: Any, dividend: Any, divisor: int) -> Any:
    """The low byte adds less than a half to the high one, which cannot change its quotient."""
    pairs = builder.bitcast(dividend, _vector(16, dividend.type.count // 2))
    wide = _vector(32, pairs.type.count)

    def divided(value: Any) -> Any:
        product = builder.mul(builder.zext(value, wide), Filled(wide, divide_up(2**16, divisor)))
        return builder.trunc(builder.lshr(product, Filled(wide, 16)), pairs.type)

    low = divided(builder.and_(pairs, Filled(pairs.type, 0x00FF)))
    high = builder.and_(divided(pairs), Filled(pairs.type, 0xFF00))
    return builder.bitcast(builder.or_(low, high), dividend.type)


def _by_low_products(builder: Any, dividend: Any, divisor: int) -> Any:
    bits = dividend.type.element.width
    pairs = builder.bitcast(dividend, _vector(2 * bits, dividend.type.count // 2))
    shift, low_half = bits - 1 + divisor.bit_length(), 2**bits - 1

    def constant(number: int) -> Any:
        return Filled(pairs.type, number)

    reciprocal = constant(divide_up(2**shift, divisor))
    low = builder.mul(builder.and_(pairs, constant(low_half)), reciprocal)
    high = builder.mul(builder.lshr(pairs, constant(bits)), reciprocal)
    low = builder.lshr(low, constant(shift))
    high = builder.and_(builder.lshr(high, constant(shift - bits)), constant(low_half << bits))
    return builder.bitcast(builder.or_(low, high), dividend.type)


def _vector(bits: int, count: int) -> Any:
    return ir.VectorType(ir.IntType(bits), count)
