-- Counts an election in N districts by the single transferable vote, with
-- fractional transfers of surpluses, and totals the seats of each party.

-- Ballot values are whole numbers, so that transfers round down as in a hand count.
local FULL_VALUE = 100000
local floor = math.floor

local seed = 1921
local function random_below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function tally(totals, key, amount)
  totals[key] = (totals[key] or 0) + (amount or 1)
end

local function nominate(parties)
  local candidates, by_name = {}, {}
  for place = 0, 11 do
    local party = parties[floor(place / 3) + 1]
    local candidate = { name = party .. place, party = party, status = "hopeful", votes = 0, pile = {} }
    candidates[place + 1] = candidate
    by_name[candidate.name] = candidate
  end
  return candidates, by_name
end

local function cast_ballots(candidates, options)
  local longest = options.longest or 9
  local papers = {}
  for voter = 1, options.voters do
    local ranking, marked = {}, {}
    -- The product of two draws favours the top of the paper.
    local place = floor(random_below(12) * (random_below(12) + 1) / 11)
    for _ = 0, random_below(longest) do
      place = place % 12
      local name = candidates[place + 1].name
      if not marked[name] then
        marked[name] = true
        ranking[#ranking + 1] = name
      end
      place = place + random_below(4)
    end
    papers[voter] = { ranking = ranking, next = 1, value = FULL_VALUE }
  end
  return papers
end

-- Hands each paper to its next hopeful, at kept/held of its value.
local function distribute(papers, by_name, totals, surplus)
  for _, paper in ipairs(papers) do
    if surplus then paper.value = floor(paper.value * surplus.kept / surplus.held) end
    local receiver
    for choice = paper.next, #paper.ranking do
      local candidate = by_name[paper.ranking[choice]]
      if candidate.status == "hopeful" then
        paper.next = choice + 1
        receiver = candidate
        break
      end
    end
    if receiver then
      receiver.pile[#receiver.pile + 1] = paper
      tally(receiver, "votes", paper.value)
      tally(totals, "transfers")
    else
      tally(totals, "exhausted", paper.value)
    end
  end
end

local function standings(candidates)
  local leader, trailer
  local hopefuls = 0
  for _, candidate in ipairs(candidates) do
    if candidate.status == "hopeful" then
      hopefuls = hopefuls + 1
      if not leader or candidate.votes > leader.votes then leader = candidate end
      if not trailer or candidate.votes <= trailer.votes then trailer = candidate end
    end
  end
  return leader, trailer, hopefuls
end

local function count_district(candidates, by_name, papers, options)
  local seats, totals = options.seats, options.totals
  local quota = floor(#papers * FULL_VALUE / (seats + 1)) + 1
  distribute(papers, by_name, totals)
  while seats > 0 do
    tally(totals, "rounds")
    local leader, trailer, hopefuls = standings(candidates)
    if leader.votes >= quota or hopefuls <= seats then
      leader.status = "elected"
      tally(totals, leader.party)
      seats = seats - 1
      if leader.votes > quota then
        distribute(leader.pile, by_name, totals, { kept = leader.votes - quota, held = leader.votes })
      end
    else
      trailer.status = "excluded"
      distribute(trailer.pile, by_name, totals)
    end
  end
end

local parties = { "Farmers", "Harbour", "Reform", "Union" }
local totals = {}
for district = 0, tonumber(arg[1]) - 1 do
  local candidates, by_name = nominate(parties)
  local papers = cast_ballots(candidates, { voters = random_below(200) + 300 })
  count_district(candidates, by_name, papers, { seats = district % 3 + 3, totals = totals })
end
for _, key in ipairs({ "Farmers", "Harbour", "Reform", "Union", "rounds", "transfers", "exhausted" }) do
  print(("%s %d"):format(key, totals[key] or 0))
end
