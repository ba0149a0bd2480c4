// Kernels and host tiling each have an enumeration of their own with these members. Compiles as C++11.
#pragma once

#define PEMSIM_POSITIONS \
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM
#define PEMSIM_CUBE_FORMATS ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR
