-- Deals N cribbage hands, keeps the four cards that promise most, and scores them.

local seed = 1630
local function random_below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function make_card(number)
  local rank = number % 13 + 1
  return { rank = rank, suit = math.floor(number / 13), pips = math.min(rank, 10) }
end

local function shuffle_top(deck)
  for place = 1, 7 do
    local other = place + random_below(53 - place)
    deck[place], deck[other] = deck[other], deck[place]
  end
end

-- The ways to make the target from the cards at or after the given place.
local function ways_to_make(cards, place, target)
  if target == 0 then return 1 end
  if target < 0 or place > #cards then return 0 end
  return ways_to_make(cards, place + 1, target - cards[place].pips) + ways_to_make(cards, place + 1, target)
end

local function pairs_and_runs(cards)
  local held, points, length, ways = {}, 0, 0, 1
  for _, card in ipairs(cards) do
    local earlier = held[card.rank] or 0
    points = points + earlier * 2
    held[card.rank] = earlier + 1
  end
  for rank = 1, 14 do
    if held[rank] then
      length, ways = length + 1, ways * held[rank]
    else
      if length >= 3 then points = points + length * ways end
      length, ways = 0, 1
    end
  end
  return points
end

local function score(hand, starter)
  local cards, points, suit = {}, 0, hand[1].suit
  local flush = suit == starter.suit and 5 or 4
  for i, card in ipairs(hand) do
    cards[i] = card
    if card.suit ~= suit then flush = 0 end
    if card.rank == 11 and card.suit == starter.suit then points = 1 end
  end
  cards[#cards + 1] = starter
  return ways_to_make(cards, 1, 15) * 2 + pairs_and_runs(cards) + points + flush
end

-- Tries every two discards from the top six cards, against a few sample starters.
local function choose_hand(deck)
  local choice, promise = nil, -1
  for discards = 0, 35 do
    local first, second = math.floor(discards / 6), discards % 6
    if first < second then
      local hand, sum = {}, 0
      for place = 0, 5 do
        if place ~= first and place ~= second then hand[#hand + 1] = deck[place + 1] end
      end
      for place = 8, 52, 9 do sum = sum + score(hand, deck[place]) end
      if sum > promise then choice, promise = hand, sum end
    end
  end
  return choice
end

local deck, total, best, blanks = {}, 0, 0, 0
for card = 0, 51 do deck[card + 1] = make_card(card) end
for _ = 1, tonumber(arg[1]) do
  shuffle_top(deck)
  local points = score(choose_hand(deck), deck[7])
  total = total + points
  if points > best then best = points end
  if points == 0 then blanks = blanks + 1 end
end
print("points " .. total)
print("best hand " .. best)
print("blank hands " .. blanks)
