#pragma once
// The solver's matrix, shared by its kernels and its CPU reference: a Laplacian with a mass term
// on a periodic lattice in a magnetic field. It is Hermitian, with eigenvalues from 1 to 13.

#include <cstdint>

namespace core {

struct Complex {
    double re;
    double im;
};

constexpr Complex operator+(Complex a, Complex b)
{
    return {a.re + b.re, a.im + b.im};
}

constexpr Complex operator*(double factor, Complex a)
{
    return {factor * a.re, factor * a.im};
}

/// The real part of conj(a) × b, which is all of a Hermitian product's sum.
constexpr double inner(Complex a, Complex b)
{
    return a.re * b.re + a.im * b.im;
}

/// `a` times i to the power of `quarters`.
constexpr Complex turned(Complex a, int quarters)
{
    const Complex once = (quarters & 1) != 0 ? Complex{-a.im, a.re} : a;
    return (quarters & 2) != 0 ? -1.0 * once : once;
}

/// One element of the matrix times `v`, on a lattice of side × side × depth. Both are powers of
/// two.
constexpr Complex matrixRow(const Complex* v, int site, int side, int depth)
{
    const int x = site % side;
    const int y = site / side % side;
    const int z = site / (side * side);
    const auto at = [=](int atX, int atY, int atZ) {
        return v[((atZ & (depth - 1)) * side + (atY & (side - 1))) * side + (atX & (side - 1))];
    };
    const Complex around = at(x + 1, y, z) + at(x - 1, y, z) + turned(at(x, y + 1, z), x) +
                           turned(at(x, y - 1, z), -x) + at(x, y, z + 1) + at(x, y, z - 1);
    return 7.0 * v[site] + -1.0 * around;
}

} // namespace core
