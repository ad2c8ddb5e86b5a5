"""Auto's radial kernel: a learned mix of the exponential, Matérn 3/2 and Gaussian kernels."""

import math
from functools import lru_cache

import numpy as np

from engine.base import Floats
from engine.numerics.lapack import Matrix
from engine.numerics.terms.parameters import Normal, Parameter

FORMULA = "a learned mix of exponential, Matérn 3/2 and Gaussian kernels"
SOFTENING = 1e-5  # rounds the exponential's tip, whose slope would be infinite
FAR_APART = 300.0  # squared distance at which the kernel is 1e-12
# The logits of the Gaussian's share and of the exponential's.
BLEND = Parameter("blend", Normal(np.array([-2.0, -1.0]), 2.0))
# For a design with a centre point. A rough kernel draws a cone from there to the other runs.
ROUNDED_BLEND = Parameter("blend", Normal(np.array([3.0, -4.0]), 2.0))

# For a monotone result. The exponential puts a cusp at each row, with a drop on one side of it.
CUSPLESS_BLEND = Parameter("blend", Normal(np.array([-1.0, -14.0]), np.array([2.0, 0.5])), low=-15)


class Blend:
    def __init__(self, logits: Floats) -> None:
        self._smooth, self._rough = (float(share) for share in 1 / (1 + np.exp(-logits)))
        self._gaussian = self._smooth * (1 - self._rough)
        self._matern = (1 - self._smooth) * (1 - self._rough)

    @property
    def shares(self) -> tuple[float, float, float]:
        """Of the Gaussian, the Matérn 3/2 and the exponential."""
        return self._gaussian, self._matern, self._rough

    def __call__(self, squared: Floats) -> Floats:
        kernel = np.empty_like(squared)
        self.evaluate(squared.copy(), np.empty_like(squared), np.empty_like(squared), kernel)
        return kernel

    def evaluate(self, gaussian: Matrix, root: Matrix, decay: Matrix, kernel: Matrix) -> None:
        """`gaussian` comes in holding squared distances. All four are overwritten."""
        gaussian.clip(0, FAR_APART, out=gaussian)
        np.multiply(gaussian, 3, out=root)
        root += SOFTENING
        np.sqrt(root, out=root)
        np.exp(np.negative(root, out=decay), out=decay)
        gaussian.clip(0, 40, out=gaussian)  # single precision turns denormal soon after
        np.exp(np.subtract(math.log(self._gaussian), gaussian, out=gaussian), out=gaussian)
        np.multiply(root, self._matern, out=kernel)
        kernel += self._matern + self._rough
        kernel *= decay
        kernel += gaussian

    def pull_back(self, gaussian: Matrix, root: Matrix, decay: Matrix, by_kernel: Matrix) -> Floats:
        """From d cost / d kernel, leave −d cost / d squared in `root`; return d cost / d logits."""
        gaussian *= by_kernel
        decay *= by_kernel
        on_gaussian = float(gaussian.sum()) / self._gaussian
        on_rough = float(decay.sum())
        on_matern = on_rough + float(np.vdot(decay, root))
        np.divide(1.5 * self._rough, root, out=root)
        root += 1.5 * self._matern
        root *= decay
        root += gaussian
        return self._by_logits(on_gaussian, on_matern, on_rough)

    def slope_at_zero(self) -> Floats:
        tip = SOFTENING**0.5
        return self._by_logits(1.0, (1 + tip) * np.exp(-tip), np.exp(-tip))

    def _by_logits(self, gaussian: float, matern: float, exponential: float) -> Floats:
        smooth, rough = self._smooth, self._rough
        mixed = smooth * gaussian + (1 - smooth) * matern
        slopes = [smooth * (1 - smooth) * (gaussian - matern), rough * (exponential - mixed)]
        return np.multiply(1 - rough, slopes)


@lru_cache(maxsize=8)
def _below_diagonal(size: int, precision: str) -> Matrix:
    return np.tri(size, k=-1, dtype=precision)


class BlendMatrix:
    """The blend on fixed rows. It keeps its work matrices: they cost as much to make as fill."""

    def __init__(self) -> None:
        self._buffers: dict[type, Matrix] = {}

    def squared_distances(self, like: Matrix) -> Matrix:
        """The matrix that the caller is to fill with them, before `write`."""
        if like.dtype.type not in self._buffers:
            self._buffers[like.dtype.type] = np.empty((3, *like.shape), like.dtype)
        squared: Matrix = self._buffers[like.dtype.type][0]
        return squared

    def write(self, logits: Floats, matrix: Matrix) -> None:
        self._blend = Blend(logits)
        squared, root, decay = self._buffers[matrix.dtype.type]
        squared.flat[:: len(matrix) + 1] = 0
        self._blend.evaluate(squared, root, decay, matrix)

    def slopes(self, by_matrix: Matrix) -> tuple[Floats, Matrix]:
        """In the logits, and negated in each squared distance below the diagonal.

        Of `by_matrix`, only what lies below the diagonal is left.
        """
        gaussian, root, decay = self._buffers[by_matrix.dtype.type]
        on_diagonal = self._blend.slope_at_zero() * float(by_matrix.trace(dtype=float)) / 2
        by_matrix *= _below_diagonal(len(by_matrix), by_matrix.dtype.char)
        return on_diagonal + self._blend.pull_back(gaussian, root, decay, by_matrix), root
