#pragma once

constexpr int kOffset = 3;
