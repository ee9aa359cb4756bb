-- Builds backtracking text patterns out of closures and uses them to look for
-- addresses, dates and faults in N generated log lines.

local seed = 1968
local function random_below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

-- A pattern is a function from the matcher for whatever follows it to a
-- matcher. A matcher takes text and a position, and gives an end or -1.

local function literal(word)
  return function(rest)
    return function(text, at)
      local stop = at + #word
      if stop > #text or text:sub(at + 1, stop) ~= word then return -1 end
      return rest(text, stop)
    end
  end
end

-- Between least and most characters of a range, longest first.
local function run_of(range, least, most)
  local low, high = range:byte(1), range:byte(3)
  return function(rest)
    return function(text, at)
      local limit, stop = math.min(at + most, #text), at
      while stop < limit do
        local code = text:byte(stop + 1)
        if code < low or code > high then break end
        stop = stop + 1
      end
      while stop >= at + least do
        local result = rest(text, stop)
        if result >= 0 then return result end
        stop = stop - 1
      end
      return -1
    end
  end
end

local function sequence(...)
  local parts = { ... }
  return function(rest)
    for i = #parts, 1, -1 do rest = parts[i](rest) end
    return rest
  end
end

local function either(first, second)
  return function(rest)
    local try_first, try_second = first(rest), second(rest)
    return function(text, at)
      local result = try_first(text, at)
      if result >= 0 then return result end
      return try_second(text, at)
    end
  end
end

local function accept(_, at) return at end

-- Gives one closure that searches a line and one that prints the counts so far.
local function searcher(name, pattern)
  local matcher, hits, covered = pattern(accept), 0, 0
  local function search_line(line)
    local at = 0
    while at < #line do
      local stop = matcher(line, at)
      if stop > at then
        hits, covered = hits + 1, covered + stop - at
        at = stop
      else
        at = at + 1
      end
    end
  end
  local function print_summary()
    print(name .. ": matches " .. hits .. ", characters " .. covered)
  end
  return search_line, print_summary
end

local function make_line(shapes)
  local line = ""
  for _ = 1, 6 do
    local field = shapes[random_below(#shapes) + 1]
    local gap = field:find("#", 1, true)
    while gap do
      field = field:sub(1, gap - 1) .. random_below(40) .. field:sub(gap + 1)
      gap = field:find("#", 1, true)
    end
    line = line .. field .. " "
  end
  return line
end

local dot, dash = literal("."), literal("-")
local octet, pair, word = run_of("0-9", 1, 3), run_of("0-9", 2, 2), run_of("a-z", 1, 12)
local hosts, host_summary = searcher("hosts", sequence(octet, dot, octet, dot, octet, dot, octet))
local dates, date_summary = searcher("dates", sequence(pair, pair, dash, pair, dash, pair))
local mail, mail_summary = searcher("mail", sequence(word, run_of("0-9", 0, 4), literal("@"), word, dot, word))
local faults, fault_summary = searcher("faults", sequence(either(literal("error"), literal("timeout")), run_of(" -~", 0, 30), octet, literal("ms")))

local shapes = { "10.#.#.#", "20#-#-#", "user#@mail.example", "error", "timeout", "#ms", "v#.#", "GET", "/items/#", "retry", "ok", "admin@local" }
for _ = 1, tonumber(arg[1]) do
  local line = make_line(shapes)
  hosts(line)
  dates(line)
  mail(line)
  faults(line)
end
host_summary()
date_summary()
mail_summary()
fault_summary()
