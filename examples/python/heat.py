"""The heat equation on a plate with a hot edge. Run it with: mpiexec -n 4 python heat.py"""

import matplotlib.pyplot as plt
import numpy as np
from mpi4py import MPI

import halox

grid = halox.Grid(MPI.COMM_WORLD, (120, 180), periodic=(False, True))
grid.name = "plate"
field = grid.field("f8", halo=1, star=True, walls=[(1.0, "even"), None])

u = field.zeros()
y, x = field.indices
u[field.own] = np.hypot(y - 70, x - 160) < 18

for _ in range(600):
    field.exchange(u)
    u[1:-1, 1:-1] += 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1])

whole = field.gather(u)
if whole is not None:
    plt.colorbar(plt.imshow(whole, origin="lower", cmap="inferno"), label="temperature", shrink=0.7)
    plt.title(f"After 600 steps on {grid.context.size} ranks")
    plt.savefig("heat.png", bbox_inches="tight")
    print(f"wrote heat.png; the mean temperature is {whole.mean():.12f}")
