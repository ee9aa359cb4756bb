-- Counts ranked ballots by instant runoff and compares with a Borda count.
-- Lua has no named arguments, so they are passed by position.

local seed = 1867
local parties = { "amber", "blue", "coral", "dune", "elm", "fern" }
local seats, rounds, disputed = {}, 0, 0

local function report(label, value) print(label .. " " .. value) end

local function random(below, base)
  seed = seed * 48271 % 2147483647
  return seed % below + (base or 0)
end

-- A voter ranks the nearest candidates on a left-to-right scale.
local function fill_ballot(candidates, leaning, depth)
  local ranking = {}
  for _, candidate in ipairs(candidates) do
    local distance = math.abs(candidate.stance - leaning)
    candidate.distance = distance
    local at = #ranking
    while at > 0 and ranking[at].distance > distance do
      ranking[at + 1] = ranking[at]
      at = at - 1
    end
    ranking[at + 1] = candidate
  end
  while #ranking > depth do table.remove(ranking) end
  return ranking
end

local function credit(candidate, field, amount)
  candidate[field] = candidate[field] + (amount or 1)
end

-- The standing candidate with most, or with a sign of -1 least, in a field.
local function extreme(candidates, field, sign)
  sign = sign or 1
  local best, record
  for _, candidate in ipairs(candidates) do
    if candidate.standing then
      local score = candidate[field] * sign
      if not best or score > record then best, record = candidate, score end
    end
  end
  return best
end

-- Gives each ballot to its first standing choice; returns how many still count.
local function distribute(ballots, candidates)
  local live = 0
  for _, candidate in ipairs(candidates) do candidate.votes = 0 end
  for _, ballot in ipairs(ballots) do
    for _, choice in ipairs(ballot) do
      if choice.standing then
        credit(choice, "votes")
        live = live + 1
        break
      end
    end
  end
  return live
end

local function runoff(ballots, candidates)
  while true do
    rounds = rounds + 1
    local live = distribute(ballots, candidates)
    local leader = extreme(candidates, "votes")
    if leader.votes * 2 > live then return leader end
    extreme(candidates, "votes", -1).standing = false
  end
end

local function count_district()
  local candidates, ballots = {}, {}
  for i, party in ipairs(parties) do
    candidates[i] = { party = party, stance = random(100), standing = true, points = 0 }
  end
  for voter = 1, random(40, 60) do
    local leaning = random(100)
    local ballot = fill_ballot(candidates, leaning, random(4, 2))
    ballots[voter] = ballot
    for rank, choice in ipairs(ballot) do credit(choice, "points", 6 - rank) end
  end
  local favourite = extreme(candidates, "points")
  local leader = runoff(ballots, candidates)
  seats[leader.party] = (seats[leader.party] or 0) + 1
  if leader ~= favourite then disputed = disputed + 1 end
end

for _ = 1, tonumber(arg[1]) do count_district() end

for _, party in ipairs(parties) do report(party, seats[party] or 0) end
report("rounds", rounds)
report("disputed", disputed)
