# Walls and floor types on a grid whose rows run along y.

uint32 rows
uint32 cols
float64 cell          # Side of a cell, in m
float64[3] origin     # x, y and yaw of the outer corner of cell [0, 0], in the map frame
string[] floor_names  # Floor type k is floor_names[k - 1]; 0 is plain floor
uint8[] cells         # zlib, of a byte for each cell, row by row: floor type, plus 128 for a wall
