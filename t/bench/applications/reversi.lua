-- Plays games of Reversi from random openings, both sides using alpha-beta search.

-- The board is 10 by 10, so that a ring of edge squares stops every ray.
local EMPTY, EDGE, FIRST, LAST, INFINITY, DEPTH = 0, 2, 11, 88, 100000, 3
local steps = { -11, -10, -9, -1, 1, 9, 10, 11 }
local seed, nodes = 777, 0

local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function square_weights()
  local corner = { 90, -15, 9, 4, -15, -35, -3, -2, 9, -3, 3, 1, 4, -2, 1, 0 }
  local fold = { 0, 1, 2, 3, 3, 2, 1, 0 }
  local weights = {}
  for row = 1, 8 do
    for column = 1, 8 do weights[row * 10 + column] = corner[fold[row] * 4 + fold[column] + 1] end
  end
  return weights
end
local weights = square_weights()

local function new_board()
  local board = {}
  for square = 0, 99 do
    local column = square % 10
    board[square] = (square < FIRST or square > LAST or column == 0 or column == 9) and EDGE or EMPTY
  end
  board[44], board[55], board[45], board[54] = -1, -1, 1, 1
  return board
end

-- How many discs a move on this square captures along one ray.
local function captures(board, square, step, player)
  local count = 0
  square = square + step
  while board[square] == -player do
    count = count + 1
    square = square + step
  end
  return board[square] == player and count or 0
end

local function legal_moves(board, player)
  local moves = {}
  for square = FIRST, LAST do
    if board[square] == EMPTY then
      for ray = 1, 8 do
        if captures(board, square, steps[ray], player) > 0 then
          moves[#moves + 1] = square
          break
        end
      end
    end
  end
  return moves
end

local function after_move(before, square, player)
  local board = {}
  for i = 0, 99 do board[i] = before[i] end
  board[square] = player
  for ray = 1, 8 do
    local step = steps[ray]
    for distance = 1, captures(board, square, step, player) do board[square + distance * step] = player end
  end
  return board
end

-- Returns the player's lead in position and in discs.
local function evaluate(board, player)
  local position, discs = 0, 0
  for square = FIRST, LAST do
    local disc = board[square]
    if disc ~= EDGE then
      discs = discs + disc
      position = position + weights[square] * disc
    end
  end
  return position * player, discs * player
end

local function search(board, player, depth, alpha, beta)
  nodes = nodes + 1
  local moves = depth > 0 and legal_moves(board, player)
  if not moves or #moves == 0 then
    local position, discs = evaluate(board, player)
    return position + discs, 0
  end
  local best = 0
  for _, move in ipairs(moves) do
    local score = -search(after_move(board, move, player), -player, depth - 1, -beta, -alpha)
    if score > alpha then
      alpha, best = score, move
      if alpha >= beta then break end
    end
  end
  return alpha, best
end

-- Returns Black's lead in discs at the end.
local function play_game()
  local board, player, turn, passes = new_board(), 1, 0, 0
  while passes < 2 do
    local moves = legal_moves(board, player)
    if #moves == 0 then
      passes = passes + 1
    else
      passes = 0
      local move
      if turn < 6 then
        move = moves[random(#moves) + 1]
      else
        move = select(2, search(board, player, DEPTH, -INFINITY, INFINITY))
      end
      board = after_move(board, move, player)
    end
    player, turn = -player, turn + 1
  end
  return select(2, evaluate(board, 1))
end

local results, total_lead = { 0, 0, 0 }, 0
for _ = 1, tonumber(arg[1]) do
  local lead = play_game()
  total_lead = total_lead + lead
  local outcome = lead < 0 and 1 or lead == 0 and 2 or 3
  results[outcome] = results[outcome] + 1
end
print(("white %d, drawn %d, black %d"):format(results[1], results[2], results[3]))
print(("black's total lead %d"):format(total_lead))
print(("positions searched %d"):format(nodes))
