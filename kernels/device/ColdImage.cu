// Built into an image of its own, which ColdKernel loads anew for each cold launch.

#include "kernels/device/Transform.cuh"
