"""The compiled loops over a grid of walls, which each new world needs."""

import math

import numpy as np

from ahirl_core.arrays import Bools, Floats, Ints
from ahirl_core.kernels import compiled


@compiled
def distances_to_walls(walls: Bools, parts: int, step: float) -> Floats:
    """Return the distance to a wall or the border, on a lattice of `parts` steps to a cell's side.

    This is the exact transform of Felzenszwalb and Huttenlocher, 2012: first along each column,
    and then along each row. SciPy's takes several times the time and the memory.
    """
    field = np.zeros((parts * walls.shape[0] + 1, parts * walls.shape[1] + 1), np.float32)
    rows, cols = field.shape
    for row in range(1, rows - 1):
        below, above = walls[(row - 1) // parts], walls[row // parts]
        line, last = field[row], field[row - 1]
        for col in range(1, cols - 1):
            line[col] = last[col] + 1
        for cell in range(len(below)):
            if below[cell] or above[cell]:
                for col in range(parts * cell, parts * cell + parts + 1):
                    line[col] = 0
    for row in range(rows - 2, 0, -1):
        line, last = field[row], field[row + 1]
        for col in range(cols):
            line[col] = min(line[col], last[col] + 1)

    # Each column offers a parabola. Their lower envelope is made of those at `apexes`.
    apexes, heights, begins = np.zeros(cols), np.zeros(cols), np.zeros(cols + 1)
    for line in field[1:-1]:
        top, begins[0] = 0, -np.inf
        for col in range(1, cols):
            if col < cols - 1 and line[col - 1] + line[col] + line[col + 1] == 0:
                continue  # within a wall, whose ends are nearer to all floor
            height = float(line[col]) ** 2 + col**2
            while height - heights[top] <= begins[top] * 2 * (col - apexes[top]):
                top -= 1
            begins[top + 1] = (height - heights[top]) / (2 * (col - apexes[top]))
            top += 1
            apexes[top], heights[top] = col, height
        begins[top + 1], top = np.inf, 0
        for col in range(cols):
            if line[col]:
                while begins[top + 1] < col:
                    top += 1
                squared = heights[top] + col * (col - 2 * apexes[top])
                line[col] = np.float32(math.sqrt(squared)) * np.float32(step)
    return field


@compiled
def rectangles(marked: Bools) -> Ints:
    """Cover the marked cells by joining equal runs of neighbouring rows.

    Return rows of the first column, the first row, and the column and row past the last.
    """
    rows, cols = marked.shape
    # By a run's first column: its end, or 0 where none begins; and the row in which it began.
    ends, first_rows = np.zeros(cols, np.int64), np.zeros(cols, np.int64)
    found = [(0, 0, 0, 0)]  # so that an empty result has a shape
    for row in range(rows + 1):
        run_end = 0
        for col in range(cols):
            end = 0
            if row < rows and col >= run_end and marked[row, col]:
                end = col + 1
                while end < cols and marked[row, end]:
                    end += 1
                run_end = end
            if end != ends[col]:
                if ends[col]:
                    found.append((col, first_rows[col], ends[col], row))
                ends[col], first_rows[col] = end, row
    return np.array(found)[1:]
