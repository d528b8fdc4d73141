"""What the primitives, the wrappers and the compiler share of LLVM."""

from llvmlite import binding, ir


def call_external(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    """Call a function of LLVM, of the C library or of CPython."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    callee = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(callee, arguments)


ARCHITECTURE = binding.get_process_triple().partition("-")[0]


def machine_for(instructions: str) -> binding.TargetMachine:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    relocation = {"x86_64": "static", "powerpc64le": "pic"}.get(ARCHITECTURE, "default")
    return binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        cpu=instructions, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )
