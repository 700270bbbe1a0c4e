"""Turns a kernel into machine code for this computer, or into WebAssembly for a site."""

import ctypes
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

from llvmlite import binding

from aether_widgets._engine.stepping.compiled.backend import FUNCTION_NAME, WEBASSEMBLY_VECTOR_BYTES
from aether_widgets._engine.stepping.compiled.look_up_loop import write_look_up_loop
from aether_widgets._engine.stepping.compiled.path_compiler import tree_source
from aether_widgets._engine.stepping.compiled.path_loop import write_path_loop
from aether_widgets._engine.stepping.compiled.step_loop import write_step_loop
from aether_widgets._engine.storage.integers import DType
from aether_widgets._rules.array_form import ArrayForm
from aether_widgets._rules.paths.tree import Node

_OPTIMISATION_LEVEL = 2
# In more dimensions rows are short, and most of a longer vector would be padding.
_MOST_LANES = {1: 64, 2: 64, 3: 64, 4: 32, 5: 16}


class Processor(NamedTuple):
    """What code is made for, in LLVM's terms."""

    triple: str
    name: str
    features: str

    def vector_bytes(self, dims: int, dtype: DType) -> int:
        if self == WEBASSEMBLY:
            return WEBASSEMBLY_VECTOR_BYTES
        features = self.features.split(",")
        if "+avx512bw" in features and 64 // dtype.itemsize <= _MOST_LANES[dims]:
            return 64
        return 32 if "+avx2" in features else 16

    def machine(self, **options: Any) -> binding.TargetMachine:
        return binding.Target.from_triple(self.triple).create_target_machine(
            cpu=self.name, features=self.features, opt=_OPTIMISATION_LEVEL, **options
        )


WEBASSEMBLY = Processor("wasm32-unknown-emscripten", "", "+simd128")


class NativeFunction:
    """A kernel as machine code for this computer. It runs without the GIL."""

    def __init__(self, write: Callable[[Processor], Any]) -> None:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        binding.check_jit_execution()  # raises where the system forbids running generated code
        processor = host_processor()
        machine = processor.machine(jit=True)
        module = _optimised(write(processor), machine)
        self._engine = binding.create_mcjit_compiler(module, machine)  # owns the machine code
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(FUNCTION_NAME)
        self._function = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self.address)

    def __call__(self, arguments: int) -> None:
        self._function(arguments)


class NativeKernel(NativeFunction):
    """The step loop of one sharing rule, dimension and integer width."""

    def __init__(self, form: ArrayForm, dims: int, dtype: DType) -> None:
        super().__init__(partial(step_loop_source, form, dims, dtype))
        self.vector_bytes = host_processor().vector_bytes(dims, dtype)


def native_paths(nodes: list[Node]) -> NativeFunction:
    return _compiled(tree_source(FUNCTION_NAME, nodes))


@lru_cache(maxsize=8)  # a new run of the same function learns the same paths
def _compiled(source: str) -> NativeFunction:
    return NativeFunction(lambda _: source)


def host_processor() -> Processor:
    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system
        features = ""
    return Processor(binding.get_process_triple(), binding.get_host_cpu_name(), features)


def webassembly_module(write: Callable[[Processor], Any]) -> bytes:
    """With no globals, LLVM's object file is a whole module, and needs no linker."""
    exported = f'@"{FUNCTION_NAME}"(i64* %".1")'
    source = str(write(WEBASSEMBLY)).replace(
        exported, f'{exported} "wasm-export-name"="{FUNCTION_NAME}"'
    )
    machine = _foreign_machine(WEBASSEMBLY)
    return bytes(machine.emit_object(_optimised(source, machine)))


def _foreign_machine(processor: Processor) -> binding.TargetMachine:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    return processor.machine(reloc="static", codemodel="default")


def step_loop_source(form: ArrayForm, dims: int, dtype: DType, processor: Processor) -> Any:
    lanes = processor.vector_bytes(dims, dtype) // dtype.itemsize
    return write_step_loop(form, dims, 8 * dtype.itemsize, lanes, processor.triple)


FOR_ANY_RULE: dict[str, Callable[[Processor], Any]] = {
    "look-up": lambda processor: write_look_up_loop(processor.triple),
    "path-loop": lambda processor: write_path_loop(processor.triple),
}


def _optimised(source: Any, machine: binding.TargetMachine) -> binding.ModuleRef:
    # LLVM's default context is shared by all threads, and by any other user of llvmlite.
    module = binding.parse_assembly(str(source), binding.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    # The loops are already vectors. LLVM's usual passes would double the wait, for no gain.
    passes = binding.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_new_gvn_pass()
    passes.add_instruction_combine_pass()
    passes.add_loop_rotate_pass()
    passes.add_simplify_cfg_pass()
    tuning = binding.create_pipeline_tuning_options(speed_level=_OPTIMISATION_LEVEL)
    passes.run(module, binding.create_pass_builder(machine, tuning))
    return module
