-- Takes bookings and cancellations for a hotel. A request that cannot be met raises an exception,
-- and a guest who finds the house full is offered the following nights.

local floor = math.floor
local INVALID, SOLD_OUT, DECLINED = 1, 2, 3

-- Nights are kept in a ring, which is longer than the furthest booking reaches.
local RING, ROOMS = 64, 60
local taken = {}
for slot = 1, RING do taken[slot] = 0 end

local tariff = { breakfast = 1400, parking = 900, spa = 3500 }

local seed = 1898
local function random(limit, lowest)
  seed = seed * 48271 % 2147483647
  return seed % limit + (lowest or 0)
end

local function refuse(kind, ...)
  error({ kind = kind, message = table.concat({ ... }, " ") })
end

-- Takes rooms for a stay, or gives them back if the count is negative. It takes all nights or none.
local function take_rooms(arrival, nights, rooms)
  for night = arrival, arrival + nights - 1 do
    if taken[night % RING + 1] + rooms > ROOMS then refuse(SOLD_OUT, "no room on night", night) end
  end
  for night = arrival, arrival + nights - 1 do
    local slot = night % RING + 1
    taken[slot] = taken[slot] + rooms
  end
end

local function quote(terms, ...)
  local price, extras = terms.rooms * 9500, { ... }
  for i = 1, #extras do
    local cost = tariff[extras[i]]
    if not cost then refuse(INVALID, "the house has no", extras[i]) end
    price = price + cost
  end
  price = price * terms.nights
  if terms.discount then price = price - floor(price * terms.discount / 100) end
  return price
end

local function charge(price)
  local limit = random(900000, 50000)
  if price > limit then refuse(DECLINED, "a charge of", price, "is over the limit of", limit) end
end

local function book(arrival, terms, ...)
  local nights, guests = terms.nights or 1, terms.guests or 2
  if guests > 6 then refuse(INVALID, "a party of", guests, "needs a group contract") end
  local rooms = floor((guests + 1) / 2)
  local price = quote({ nights = nights, rooms = rooms, discount = terms.discount }, ...)
  take_rooms(arrival, nights, rooms)
  local paid, problem = pcall(charge, price)
  if not paid then
    take_rooms(arrival, nights, -rooms)
    error(problem)
  end
  return { arrival = arrival, nights = nights, rooms = rooms, price = price }
end

local function cancel(booking)
  take_rooms(booking.arrival, booking.nights, -booking.rooms)
  return floor(booking.price * 4 / 5)
end

local function request(arrival, kind, nights, guests)
  if kind < 6 then return book(arrival, {}) end
  if kind < 12 then return book(arrival, { guests = 1, nights = nights, discount = 15 }, "breakfast") end
  if kind < 19 then return book(arrival, { nights = nights, guests = guests }, "breakfast", "parking", "spa") end
  return book(arrival, { nights = nights }, "breakfast", "helipad")
end

-- Tries three arrival days in a row. Only a full house is a reason to try again.
local function serve_guest(today)
  local arrival = random(30, today)
  local last_offer = arrival + 2
  local kind = random(20)
  local nights = random(6, 1)
  local guests = random(7, 1)
  while true do
    local ok, result = pcall(request, arrival, kind, nights, guests)
    if ok then return result end
    arrival = arrival + 1
    if result.kind ~= SOLD_OUT or arrival > last_offer then error(result) end
  end
end

local refusals = { 0, 0, 0 }
local booked, revenue, apology_length = 0, 0, 0
for today = 0, tonumber(arg[1]) - 1 do
  for _ = 1, random(12, 20) do
    local ok, result = pcall(serve_guest, today)
    if ok then
      booked, revenue = booked + 1, revenue + result.price
      if random(8) == 0 then revenue = revenue - cancel(result) end
    else
      refusals[result.kind] = refusals[result.kind] + 1
      apology_length = apology_length + #result.message
    end
  end
  taken[today % RING + 1] = 0
end
print(string.format("booked: %d, revenue: %d", booked, revenue))
print(string.format("invalid: %d, sold out: %d, declined: %d", refusals[INVALID], refusals[SOLD_OUT], refusals[DECLINED]))
print(string.format("characters of apology: %d", apology_length))
