-- Finds how a braced cantilever truss bends under N load cases, by the
-- stiffness method with a preconditioned conjugate gradient solver.

local COLUMNS, ROWS, TOLERANCE = 20, 5, 1.0e-14

local function zeros(length)
  local vector = {}
  for i = 1, length do vector[i] = 0.0 end
  return vector
end

local function add_bar(ends, geometry, column, row, across, up)
  local node = column * ROWS + row
  ends[#ends + 1] = node * 2 + 1
  ends[#ends + 1] = (node + across * ROWS + up) * 2 + 1
  local dx, dy = across * 1.5, up
  local span = math.sqrt(dx * dx + dy * dy)
  geometry[#geometry + 1] = dx / span
  geometry[#geometry + 1] = dy / span
  geometry[#geometry + 1] = 200000.0 / span
end

-- A bar has two entries in ends (the x unknown of each node) and three in
-- geometry (cosine, sine, stiffness).
local function build_bars()
  local ends, geometry = {}, {}
  for column = 1, COLUMNS - 1 do
    for row = 0, ROWS - 1 do
      add_bar(ends, geometry, column, row, -1, 0)
      if row > 0 then
        add_bar(ends, geometry, column, row, 0, -1)
        add_bar(ends, geometry, column, row, -1, -1)
      end
      if row + 1 < ROWS then add_bar(ends, geometry, column, row, -1, 1) end
    end
  end
  return ends, geometry
end

local function stiffness_diagonal(ends, geometry, unknowns)
  local diagonal = zeros(unknowns)
  for bar = 1, math.floor(#ends / 2) do
    local near, far = ends[bar * 2 - 1], ends[bar * 2]
    local cosine, sine, stiffness = geometry[bar * 3 - 2], geometry[bar * 3 - 1], geometry[bar * 3]
    local x, y = stiffness * cosine * cosine, stiffness * sine * sine
    diagonal[near] = diagonal[near] + x
    diagonal[far] = diagonal[far] + x
    diagonal[near + 1] = diagonal[near + 1] + y
    diagonal[far + 1] = diagonal[far + 1] + y
  end
  return diagonal
end

local function nodal_forces(ends, geometry, moved)
  local forces = zeros(#moved)
  for bar = 1, math.floor(#ends / 2) do
    local near, far = ends[bar * 2 - 1], ends[bar * 2]
    local cosine, sine, stiffness = geometry[bar * 3 - 2], geometry[bar * 3 - 1], geometry[bar * 3]
    local force = ((moved[far] - moved[near]) * cosine + (moved[far + 1] - moved[near + 1]) * sine) * stiffness
    local x, y = force * cosine, force * sine
    forces[far] = forces[far] + x
    forces[far + 1] = forces[far + 1] + y
    forces[near] = forces[near] - x
    forces[near + 1] = forces[near + 1] - y
  end
  -- The wall takes whatever acts on the first column.
  for i = 1, ROWS * 2 do forces[i] = 0.0 end
  return forces
end

local function largest_force(ends, geometry, moved)
  local largest, worst = 0.0, 0
  for bar = 1, math.floor(#ends / 2) do
    local near, far = ends[bar * 2 - 1], ends[bar * 2]
    local cosine, sine, stiffness = geometry[bar * 3 - 2], geometry[bar * 3 - 1], geometry[bar * 3]
    local force = math.abs(((moved[far] - moved[near]) * cosine + (moved[far + 1] - moved[near + 1]) * sine) * stiffness)
    if force > largest then largest, worst = force, bar - 1 end
  end
  return largest, worst
end

local function dot(left, right)
  local sum = 0.0
  for i = 1, #left do sum = sum + left[i] * right[i] end
  return sum
end

local function solve(ends, geometry, diagonal, load)
  local size = #load
  local moved, scaled, direction, residual = zeros(size), zeros(size), zeros(size), {}
  for i = 1, size do residual[i] = load[i] end
  local previous, steps = 1.0, 0
  while true do
    for i = 1, size do scaled[i] = residual[i] / diagonal[i] end
    local remaining = dot(residual, scaled)
    if remaining < TOLERANCE then return moved, steps end
    local carry = remaining / previous
    previous = remaining
    for i = 1, size do direction[i] = direction[i] * carry + scaled[i] end
    local response = nodal_forces(ends, geometry, direction)
    local stride = remaining / dot(direction, response)
    for i = 1, size do
      moved[i] = moved[i] + direction[i] * stride
      residual[i] = residual[i] - response[i] * stride
    end
    steps = steps + 1
  end
end

local unknowns = COLUMNS * ROWS * 2
local ends, geometry = build_bars()
local diagonal = stiffness_diagonal(ends, geometry, unknowns)
local seed, total_steps, worst_bar = 1879, 0, 0
local worst_sag, worst_force, work = 0.0, 0.0, 0.0
for _ = 1, tonumber(arg[1]) do
  local load = zeros(unknowns)
  for _ = 1, 6 do
    seed = seed * 48271 % 2147483647
    local node = seed % ((COLUMNS - 1) * ROWS) + ROWS
    load[node * 2 + 2] = load[node * 2 + 2] - seed % 37
  end
  local shift_by, steps = solve(ends, geometry, diagonal, load)
  total_steps = total_steps + steps
  work = work + dot(load, shift_by)
  worst_sag = math.max(worst_sag, math.abs(shift_by[unknowns]))
  local force, bar = largest_force(ends, geometry, shift_by)
  if force > worst_force then worst_force, worst_bar = force, bar end
end
print(("iterations %d\nwork %.3f\nlargest sag %.5f\nlargest force %.3f in bar %d"):format(total_steps, work, worst_sag, worst_force, worst_bar))
