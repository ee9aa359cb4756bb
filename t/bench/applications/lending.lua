-- Runs the desk of a lending library day by day: loans, renewals, waiting lists and fines.

local TITLES, MEMBERS, LOAN_DAYS, LOAN_LIMIT, FINE_LIMIT = 600, 400, 14, 6, 300

local function random(library, limit)
  local seed = library.seed * 48271 % 2147483647
  library.seed = seed
  return seed % limit
end

local function tally(library, event, amount)
  local totals = library.totals
  totals[event] = (totals[event] or 0) + amount
end

local function open_library()
  local library = { seed = 1876, books = {}, members = {}, totals = {}, returns_by_day = {} }
  local genres = { "crime", "history", "poetry", "science", "travel" }
  for i = 0, TITLES - 1 do
    local book = { code = "B-" .. i, waiting = {} }
    book.genre = genres[random(library, 5) + 1]
    book.on_shelf = random(library, 3) + 1
    book.daily_fine = random(library, 20) + 10
    library.books[book.code] = book
  end
  for i = 0, MEMBERS - 1 do
    library.members["M-" .. i] = { owes = 0, loan_count = 0, loans = {} }
  end
  return library
end

-- Readers keep a book for up to twenty days, so some loans run late.
local function plan_return(library, loan, today)
  local day = today + random(library, 20) + 1
  local diary = library.returns_by_day
  local pile = diary[day]
  if not pile then
    pile = {}
    diary[day] = pile
  end
  pile[#pile + 1] = loan
end

-- Returns the outcome, under the name by which it is counted.
local function borrow(library, member, book, today)
  if member.loans[book.code] or member.loan_count >= LOAN_LIMIT then return "refused" end
  if book.on_shelf == 0 then
    local waiting = book.waiting
    if #waiting >= 4 then return "refused" end
    waiting[#waiting + 1] = member
    return "reserved"
  end
  book.on_shelf = book.on_shelf - 1
  member.loan_count = member.loan_count + 1
  local loan = { book = book, member = member, due = today + LOAN_DAYS, renewals = 0 }
  member.loans[book.code] = loan
  plan_return(library, loan, today)
  return book.genre
end

local function bring_back(library, loan, today)
  local book, member = loan.book, loan.member
  local waiting = book.waiting
  if today > loan.due then
    member.owes = member.owes + (today - loan.due) * book.daily_fine
    tally(library, "late", 1)
  elseif #waiting == 0 and loan.renewals < 2 and random(library, 4) == 0 then
    -- A book may be renewed twice, unless somebody is waiting for it.
    loan.renewals = loan.renewals + 1
    loan.due = today + LOAN_DAYS
    plan_return(library, loan, today)
    tally(library, "renewed", 1)
    return
  end
  member.loans[book.code] = nil
  member.loan_count = member.loan_count - 1
  book.on_shelf = book.on_shelf + 1
  while #waiting > 0 do
    local outcome = borrow(library, table.remove(waiting, 1), book, today)
    tally(library, outcome, 1)
    if outcome ~= "refused" then break end
  end
end

local function serve_visitor(library, today)
  local member = library.members["M-" .. random(library, MEMBERS)]
  if member.owes >= FINE_LIMIT then
    tally(library, "fines_paid", member.owes)
    member.owes = 0
  end
  -- Drawing twice makes the titles with low numbers the popular ones.
  local book = library.books["B-" .. random(library, random(library, TITLES) + 1)]
  tally(library, borrow(library, member, book, today), 1)
end

local library = open_library()
local diary = library.returns_by_day
for today = 0, tonumber(arg[1]) - 1 do
  local pile = diary[today]
  if pile then
    diary[today] = nil
    for i = 1, #pile do bring_back(library, pile[i], today) end
  end
  for _ = 1, random(library, 40) + 40 do serve_visitor(library, today) end
end
for event in ("crime history poetry science travel reserved refused renewed late fines_paid"):gmatch("%S+") do
  print(string.format("%s: %d", event, library.totals[event] or 0))
end
