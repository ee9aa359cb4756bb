-- Compresses grey pictures by a cosine transform of 8 by 8 blocks, at varying quality,
-- and measures the size of the code and the error of the restored picture.

local abs, floor, sqrt = math.abs, math.floor, math.sqrt
local SIDE = 96
local COS_PI_16 = 0.9807852804032304

local function new_block()
  local block = {}
  for cell = 1, 64 do block[cell] = 0.0 end
  return block
end

-- The cosine of a multiple of pi/16, by a recurrence, so that no maths library affects the result.
local function cosine(multiple)
  local current, following = 1.0, COS_PI_16
  for _ = 1, multiple do current, following = following, following * COS_PI_16 * 2 - current end
  return current
end

-- Returns the matrix of the cosine transform, and its transpose, which undoes it.
local function cosine_bases()
  local forward, backward = new_block(), new_block()
  for wave = 0, 7 do
    local weight = wave > 0 and 0.5 or sqrt(0.125)
    for x = 0, 7 do
      local value = cosine((x * 2 + 1) * wave) * weight
      forward[wave * 8 + x + 1] = value
      backward[x * 8 + wave + 1] = value
    end
  end
  return forward, backward
end

-- Lists the cells of a block diagonal by diagonal, so that the fine detail comes last.
local function diagonal_order()
  local order = {}
  for diagonal = 0, 14 do
    for row = 0, 7 do
      local column = diagonal - row
      if column >= 0 and column <= 7 then order[#order + 1] = row * 8 + column + 1 end
    end
  end
  return order
end

-- Paints rings of fading light with some grain, and returns the new seed.
local function paint(picture, seed)
  local centre_x, centre_y = seed % SIDE, seed % 89
  local at = 1
  for y = 0, SIDE - 1 do
    for x = 0, SIDE - 1 do
      local dx, dy = x - centre_x, y - centre_y
      seed = seed * 48271 % 2147483647
      picture[at] = floor(sqrt(dx * dx + dy * dy) * 5) % 200 + seed % 16 + 20
      at = at + 1
    end
  end
  return seed
end

-- Transforms each row and stores it as a column, so two passes do the whole block.
local function transform_rows(source, target, basis)
  for row = 0, 7 do
    for wave = 0, 7 do
      local sum, from, tap = 0.0, row * 8, wave * 8
      for i = 1, 8 do sum = sum + source[from + i] * basis[tap + i] end
      target[tap + row + 1] = sum
    end
  end
end

-- Rounds the block in place, and returns the bits that a run-length code of it needs.
-- Rounding leans towards zero, since zeros cost the least.
local function quantise(block, order, coarseness)
  local bits, zeros = 4, 0
  for rank = 0, 63 do
    local cell = order[rank + 1]
    local step, value = rank * coarseness + 7.3, block[cell]
    local level = floor(abs(value) / step + 0.4137)
    block[cell] = value >= 0 and level * step or -(level * step)
    if level == 0 then
      zeros = zeros + 1
    else
      bits, zeros = bits + floor(zeros / 4) + 3, 0
      repeat
        bits, level = bits + 2, floor(level / 2)
      until level == 0
    end
  end
  return bits
end

local function load_block(picture, corner, block)
  for row = 0, 7 do
    for column = 1, 8 do block[row * 8 + column] = picture[corner + column] - 128.0 end
    corner = corner + SIDE
  end
end

local function squared_error(picture, corner, block)
  local total = 0
  for row = 0, 7 do
    for column = 1, 8 do
      local grey = floor(block[row * 8 + column] + 128.5)
      if grey < 0 then grey = 0 elseif grey > 255 then grey = 255 end
      local difference = picture[corner + column] - grey
      total = total + difference * difference
    end
    corner = corner + SIDE
  end
  return total
end

local pictures = tonumber(arg[1])
local picture, block, scratch = {}, new_block(), new_block()
local forward, backward = cosine_bases()
local order = diagonal_order()
local seed, bits, total_error = 1839, 0, 0
for shot = 0, pictures - 1 do
  seed = paint(picture, seed)
  local coarseness = shot % 5 * 0.37 + 0.21
  for top = 0, SIDE - 1, 8 do
    for left = 0, SIDE - 1, 8 do
      local corner = top * SIDE + left
      load_block(picture, corner, block)
      transform_rows(block, scratch, forward)
      transform_rows(scratch, block, forward)
      bits = bits + quantise(block, order, coarseness)
      transform_rows(block, scratch, backward)
      transform_rows(scratch, block, backward)
      total_error = total_error + squared_error(picture, corner, block)
    end
  end
end
print(string.format("bits: %d\nsquared error: %d", bits, total_error))
