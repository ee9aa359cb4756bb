-- Sizes the bars of a bridge truss by repeated stiffness analysis.

local PANELS = 12
local ELASTICITY, ALLOWED_STRESS, SMALLEST_AREA = 200000.0, 150.0, 40.0

local function zeros(count)
  local values = {}
  for i = 1, count do values[i] = 0.0 end
  return values
end

local function append(list, a, b, c, d)
  local size = #list
  list[size + 1], list[size + 2], list[size + 3], list[size + 4] = a, b, c, d
end

-- Joints come in pairs, deck then arch; joint j moves along unknowns 2j - 1, 2j.
local function place_joints()
  local position = {}
  for post = 0, PANELS do
    local x = post * 2000.0
    append(position, x, 0.0, x, (PANELS - post) * post * 50 + 1500.0)
  end
  return position
end

-- Each bar has four unknowns, and for each the stretch that a unit move causes.
local function lay_bars(position)
  local unknowns, cosines, lengths = {}, {}, {}
  local joints = math.floor(#position / 2)
  for from = 1, joints do
    for to = from + 1, math.min(from + 2, joints) do
      local dx = position[to * 2 - 1] - position[from * 2 - 1]
      local dy = position[to * 2] - position[from * 2]
      local span = math.sqrt(dx * dx + dy * dy)
      dx, dy = dx / span, dy / span
      lengths[#lengths + 1] = span
      append(unknowns, from * 2 - 1, from * 2, to * 2 - 1, to * 2)
      append(cosines, -dx, -dy, dx, dy)
    end
  end
  return unknowns, cosines, lengths
end

local function assemble(size, unknowns, cosines, lengths, areas)
  local matrix = {}
  for i = 1, size do matrix[i] = zeros(size) end
  for bar = 1, #lengths do
    local stiffness = areas[bar] * ELASTICITY / lengths[bar]
    for i = bar * 4 - 3, bar * 4 do
      local row, scale = matrix[unknowns[i]], cosines[i] * stiffness
      for j = bar * 4 - 3, bar * 4 do
        local column = unknowns[j]
        row[column] = row[column] + cosines[j] * scale
      end
    end
  end
  -- Very stiff springs stand for a pin at one end and a roller at the other.
  matrix[1][1], matrix[2][2], matrix[size - 2][size - 2] = 1.0e15, 1.0e15, 1.0e15
  return matrix
end

-- Overwrites the lower triangle with its Cholesky factor.
local function factor(matrix)
  for i = 1, #matrix do
    local row = matrix[i]
    for j = 1, i do
      local other, sum = matrix[j], row[j]
      for k = 1, j - 1 do sum = sum - row[k] * other[k] end
      row[j] = j == i and math.sqrt(sum) or sum / other[j]
    end
  end
end

-- Turns the loads into displacements, in place.
local function solve(matrix, vector)
  local size = #matrix
  for i = 1, size do
    local row, sum = matrix[i], vector[i]
    for k = 1, i - 1 do sum = sum - row[k] * vector[k] end
    vector[i] = sum / row[i]
  end
  for i = size, 1, -1 do
    local sum = vector[i]
    for k = i + 1, size do sum = sum - matrix[k][i] * vector[k] end
    vector[i] = sum / matrix[i][i]
  end
end

-- Moves each area a tenth of the way to that which would be fully stressed.
local function resize(moves, unknowns, cosines, lengths, areas)
  local overstressed, volume = 0, 0.0
  for bar = 1, #lengths do
    local stretch, span = 0.0, lengths[bar]
    for i = bar * 4 - 3, bar * 4 do stretch = stretch + moves[unknowns[i]] * cosines[i] end
    local usage = math.abs(stretch) * ELASTICITY / span / ALLOWED_STRESS
    if usage > 1.1 then overstressed = overstressed + 1 end
    areas[bar] = math.max(areas[bar] * (usage * 0.1 + 0.9), SMALLEST_AREA)
    volume = volume + areas[bar] * span
  end
  return overstressed, volume
end

local cases = tonumber(arg[1])
local position = place_joints()
local size = #position
local unknowns, cosines, lengths = lay_bars(position)
local areas = {}
for bar = 1, #lengths do areas[bar] = 500.0 end

local seed, overstressed, sag, volume = 1890, 0, 0.0, 0.0
for _ = 1, cases do
  local vector = zeros(size)
  for at = 2, size, 4 do
    seed = seed * 48271 % 2147483647
    vector[at] = -5000.0 - seed % 30000
  end
  local matrix = assemble(size, unknowns, cosines, lengths, areas)
  factor(matrix)
  solve(matrix, vector)
  local count
  count, volume = resize(vector, unknowns, cosines, lengths, areas)
  overstressed = overstressed + count
  sag = sag - vector[PANELS * 2 + 2]
end

io.write(("overstressed %d\nmean sag %.4f mm\nsteel %.4f litres\n"):format(overstressed, sag / cases, volume / 1.0e6))
