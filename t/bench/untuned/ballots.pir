# Counts an election in N districts by the single transferable vote, with
# fractional transfers of surpluses, and totals the seats of each party.
# size: 700

# Ballot values are whole numbers, so that transfers round down as in a hand count.
.const int FULL_VALUE = 100000

.sub main :main
    .param pmc argv
    .local pmc parties, totals, candidates, by_name, papers, it
    .local int districts, district, seats
    districts = argv[1]
    $P0 = box 1921
    set_global 'seed', $P0
    parties = split ' ', 'Farmers Harbour Reform Union'
    totals = new 'Hash'
    district = 0
  each_district:
    (candidates, by_name) = nominate(parties)
    $I0 = random_below(200)
    $I0 += 300
    papers = cast_ballots(candidates, $I0 :named('voters'))
    seats = district % 3
    seats += 3
    count_district(candidates, by_name, papers, 'seats' => seats, 'totals' => totals)
    inc district
    if district < districts goto each_district

    $P0 = split ' ', 'Farmers Harbour Reform Union rounds transfers exhausted'
    it = iter $P0
  each_line:
    unless it goto finished
    $S0 = shift it
    $I0 = totals[$S0]
    print $S0
    print ' '
    say $I0
    goto each_line
  finished:
.end

.sub record
    .param pmc fields :slurpy :named
    .return (fields)
.end

.sub tally
    .param pmc totals
    .param string key
    .param int amount :optional
    .param int has_amount :opt_flag
    if has_amount goto add_amount
    amount = 1
  add_amount:
    $I0 = totals[key]
    $I0 += amount
    totals[key] = $I0
.end

.sub nominate
    .param pmc parties
    .local pmc candidates, by_name, candidate, pile
    .local string party, name
    .local int place
    candidates = new 'ResizablePMCArray'
    by_name = new 'Hash'
    place = 0
  each_place:
    $I0 = place / 3
    party = parties[$I0]
    $S0 = place
    name = party . $S0
    pile = new 'ResizablePMCArray'
    candidate = record('name' => name, 'party' => party, 'status' => 'hopeful', 'votes' => 0, 'pile' => pile)
    push candidates, candidate
    by_name[name] = candidate
    inc place
    if place < 12 goto each_place
    .return (candidates, by_name)
.end

.sub cast_ballots
    .param pmc candidates
    .param int voters :named('voters')
    .param int longest :named('longest') :optional
    .param int has_longest :opt_flag
    .local pmc papers, ranking, marked
    .local int place, marks
    .local string name
    if has_longest goto start
    longest = 9
  start:
    papers = new 'ResizablePMCArray'
  each_voter:
    ranking = new 'ResizableStringArray'
    marked = new 'Hash'
    # The product of two draws favours the top of the paper.
    $I0 = random_below(12)
    $I1 = random_below(12)
    inc $I1
    place = $I0 * $I1
    place /= 11
    marks = random_below(longest)
  each_mark:
    place %= 12
    name = candidates[place; 'name']
    $I0 = exists marked[name]
    if $I0 goto move_on
    marked[name] = 1
    push ranking, name
  move_on:
    $I0 = random_below(4)
    place += $I0
    dec marks
    if marks >= 0 goto each_mark
    $P0 = record('ranking' => ranking, 'next' => 0, 'value' => FULL_VALUE)
    push papers, $P0
    dec voters
    if voters > 0 goto each_voter
    .return (papers)
.end

# Hands each paper to its next hopeful, at kept/held of its value.
.sub distribute
    .param pmc papers
    .param pmc by_name
    .param pmc totals
    .param int kept :named('kept') :optional
    .param int is_surplus :opt_flag
    .param int held :named('held') :optional
    .local pmc it, paper, ranking, candidate
    .local int value, choice, choices
    it = iter papers
  each_paper:
    unless it goto done
    paper = shift it
    value = paper['value']
    unless is_surplus goto valued
    value *= kept
    value /= held
    paper['value'] = value
  valued:
    ranking = paper['ranking']
    choices = elements ranking
    choice = paper['next']
  each_choice:
    if choice >= choices goto exhausted
    $S0 = ranking[choice]
    inc choice
    candidate = by_name[$S0]
    $S1 = candidate['status']
    if $S1 != 'hopeful' goto each_choice
    paper['next'] = choice
    $P0 = candidate['pile']
    push $P0, paper
    tally(candidate, 'votes', value)
    tally(totals, 'transfers')
    goto each_paper
  exhausted:
    tally(totals, 'exhausted', value)
    goto each_paper
  done:
.end

.sub standings
    .param pmc candidates
    .local pmc it, candidate, leader, trailer
    .local int hopefuls, votes
    null leader
    null trailer
    hopefuls = 0
    it = iter candidates
  each_candidate:
    unless it goto done
    candidate = shift it
    $S0 = candidate['status']
    if $S0 != 'hopeful' goto each_candidate
    inc hopefuls
    unless null leader goto compare
    leader = candidate
    trailer = candidate
  compare:
    votes = candidate['votes']
    $I0 = leader['votes']
    if votes <= $I0 goto not_ahead
    leader = candidate
  not_ahead:
    $I0 = trailer['votes']
    if votes > $I0 goto each_candidate
    trailer = candidate
    goto each_candidate
  done:
    .return (leader, trailer, hopefuls)
.end

.sub count_district
    .param pmc candidates
    .param pmc by_name
    .param pmc papers
    .param int seats :named('seats')
    .param pmc totals :named('totals')
    .local pmc leader, trailer
    .local int quota, hopefuls, votes, surplus
    quota = elements papers
    quota *= FULL_VALUE
    $I0 = seats + 1
    quota /= $I0
    inc quota
    distribute(papers, by_name, totals)
  each_round:
    if seats == 0 goto done
    tally(totals, 'rounds')
    (leader, trailer, hopefuls) = standings(candidates)
    votes = leader['votes']
    if votes >= quota goto elect
    if hopefuls <= seats goto elect
    trailer['status'] = 'excluded'
    $P0 = trailer['pile']
    distribute($P0, by_name, totals)
    goto each_round
  elect:
    leader['status'] = 'elected'
    $S0 = leader['party']
    tally(totals, $S0)
    dec seats
    surplus = votes - quota
    if surplus <= 0 goto each_round
    $P0 = leader['pile']
    distribute($P0, by_name, totals, 'kept' => surplus, 'held' => votes)
    goto each_round
  done:
.end

.sub random_below
    .param int limit
    .local pmc state
    .local int seed
    state = get_global 'seed'
    seed = state
    seed *= 48271
    seed %= 2147483647
    state = seed
    seed %= limit
    .return (seed)
.end
