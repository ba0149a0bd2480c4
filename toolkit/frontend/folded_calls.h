// Calls such as set_flag(from, to, id) take as plain arguments what their instruction holds as constants.
#pragma once

namespace llvm {
class Module;
}

namespace pemsim {

// Flattens each function that is declared PEMSIM_FOLDED, and moves its variables into registers. Inlining it
// then folds its constant arguments, even at -O0.
void PrepareFoldedCalls(llvm::Module& module);

}  // namespace pemsim
