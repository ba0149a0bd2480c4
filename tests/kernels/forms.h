// Makes a vector call in the form that a test asks for.
#pragma once

#include "cases.h"
#include "helpers.h"

using cases::Call;
using cases::Form;

// `call` takes the arguments that differ between the forms, after a tag that says whether it sets the mask.
template <class Params, class Make>
PEMSIM_INLINE void InForm(const cases::Vector& c, const Params& params, Make call) {
  uint64_t bits[2] = {c.bits[0], c.bits[1]};
  if (c.form == Form::kCount) {
    call(std::true_type(), c.count);
  } else if (c.form == Form::kBits) {
    call(std::true_type(), bits, c.repeats, params);
  } else if (c.form == Form::kOutsideMask) {
    SetVectorMask<half>(bits[1], bits[0]);
    call(std::false_type(), MASK_PLACEHOLDER, c.repeats, params);
  } else {
    if (c.form == Form::kCounterMode) SetMaskCount();
    call(std::true_type(), uint64_t{c.count}, c.repeats, params);
    SetMaskNorm();
  }
}

PEMSIM_INLINE UnaryRepeatParams Unary(const cases::Vector& c) {
  return {c.block_stride[0], c.block_stride[1], c.repeat_stride[0], c.repeat_stride[1]};
}

PEMSIM_INLINE BinaryRepeatParams Binary(const cases::Vector& c) {
  return {c.block_stride[0],  c.block_stride[1],  c.block_stride[2],
          c.repeat_stride[0], c.repeat_stride[1], c.repeat_stride[2]};
}
