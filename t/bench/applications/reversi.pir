# Plays games of Reversi from random openings, both sides using alpha-beta search.
# size: 11

# The board is 10 by 10, so that a ring of edge squares stops every ray.
.macro_const EMPTY 0
.macro_const EDGE 2
.macro_const FIRST 11
.macro_const LAST 88
.macro_const INFINITY 100000
.macro_const DEPTH 3

.macro bump(name)
    $P99 = get_global .name
    inc $P99
.endm

.sub random
    .param int limit
    $P0 = get_global "seed"
    $I0 = $P0
    mul $I0, 48271
    mod $I0, 2147483647
    assign $P0, $I0
    mod $I0, limit
    .return ($I0)
.end

.sub integers
    .param string text
    $P0 = split " ", text
    $I0 = elements $P0
    $P1 = new "FixedIntegerArray", $I0
COPY:
    dec $I0
    $I1 = $P0[$I0]
    $P1[$I0] = $I1
    if $I0 goto COPY
    .return ($P1)
.end

.sub square_weights
    .local pmc weights, corner, fold
    .local int row, column
    corner = integers("90 -15 9 4 -15 -35 -3 -2 9 -3 3 1 4 -2 1 0")
    fold = integers("0 0 1 2 3 3 2 1 0")
    weights = new "FixedIntegerArray", 100
    row = 1
ROW:
    column = 1
COLUMN:
    $I0 = fold[row]
    $I1 = fold[column]
    mul $I0, 4
    add $I0, $I1
    $I2 = corner[$I0]
    mul $I3, row, 10
    add $I3, column
    weights[$I3] = $I2
    inc column
    le column, 8, COLUMN
    inc row
    le row, 8, ROW
    .return (weights)
.end

.sub new_board
    .local pmc board
    .local int square
    board = new "FixedIntegerArray", 100
    square = 0
SQUARE:
    board[square] = .EDGE
    lt square, .FIRST, NEXT
    gt square, .LAST, NEXT
    mod $I0, square, 10
    eq $I0, 0, NEXT
    eq $I0, 9, NEXT
    board[square] = .EMPTY
NEXT:
    inc square
    lt square, 100, SQUARE
    board[44] = -1
    board[55] = -1
    board[45] = 1
    board[54] = 1
    .return (board)
.end

# How many discs a move on this square captures along one ray.
.sub captures
    .param pmc board
    .param int square
    .param int step
    .param int player
    .local int count, opponent, disc
    count = 0
    neg opponent, player
WALK:
    add square, step
    disc = board[square]
    ne disc, opponent, STOP
    inc count
    branch WALK
STOP:
    eq disc, player, CLOSED
    .return (0)
CLOSED:
    .return (count)
.end

.sub legal_moves
    .param pmc board
    .param int player
    .local pmc moves, steps
    .local int square, ray
    steps = get_global "steps"
    moves = new "ResizableIntegerArray"
    square = .FIRST
SQUARE:
    $I0 = board[square]
    ne $I0, .EMPTY, NEXT
    ray = 0
RAY:
    $I1 = steps[ray]
    $I2 = captures(board, square, $I1, player)
    if $I2 goto LEGAL
    inc ray
    lt ray, 8, RAY
    branch NEXT
LEGAL:
    push moves, square
NEXT:
    inc square
    le square, .LAST, SQUARE
    .return (moves)
.end

.sub after_move
    .param pmc before
    .param int square
    .param int player
    .local pmc board, steps
    .local int ray, step, count, target
    steps = get_global "steps"
    board = clone before
    board[square] = player
    ray = 0
RAY:
    step = steps[ray]
    count = captures(board, square, step, player)
    target = square
FLIP:
    unless count goto NEXT
    add target, step
    board[target] = player
    dec count
    branch FLIP
NEXT:
    inc ray
    lt ray, 8, RAY
    .return (board)
.end

# Returns the player's lead in position and in discs.
.sub evaluate
    .param pmc board
    .param int player
    .local pmc weights
    .local int square, disc, position, discs
    weights = get_global "weights"
    position = 0
    discs = 0
    square = .FIRST
SQUARE:
    disc = board[square]
    eq disc, .EDGE, NEXT
    add discs, disc
    $I0 = weights[square]
    mul $I0, disc
    add position, $I0
NEXT:
    inc square
    le square, .LAST, SQUARE
    mul position, player
    mul discs, player
    .return (position, discs)
.end

.sub search
    .param pmc board
    .param int player
    .param int depth
    .param int alpha
    .param int beta
    .local pmc moves
    .local int count, i, move, best, score, opponent, lower, upper
    .bump("nodes")
    eq depth, 0, LEAF
    moves = legal_moves(board, player)
    count = elements moves
    eq count, 0, LEAF
    neg opponent, player
    dec depth
    best = 0
    i = 0
MOVE:
    move = moves[i]
    $P0 = after_move(board, move, player)
    neg lower, beta
    neg upper, alpha
    (score, $I0) = search($P0, opponent, depth, lower, upper)
    neg score
    le score, alpha, NEXT
    alpha = score
    best = move
    ge alpha, beta, DONE
NEXT:
    inc i
    lt i, count, MOVE
DONE:
    .return (alpha, best)
LEAF:
    (score, $I0) = evaluate(board, player)
    add score, $I0
    .return (score, 0)
.end

# Returns Black's lead in discs at the end.
.sub play_game
    .local pmc board, moves
    .local int player, turn, passes, move, worst
    board = new_board()
    player = 1
    turn = 0
    passes = 0
    neg worst, .INFINITY
TURN:
    moves = legal_moves(board, player)
    $I0 = elements moves
    if $I0 goto CHOOSE
    inc passes
    branch SWITCH
CHOOSE:
    passes = 0
    ge turn, 6, THINK
    $I0 = random($I0)
    move = moves[$I0]
    branch PLAY
THINK:
    ($I0, move) = search(board, player, .DEPTH, worst, .INFINITY)
PLAY:
    board = after_move(board, move, player)
SWITCH:
    neg player
    inc turn
    lt passes, 2, TURN
    ($I0, $I1) = evaluate(board, 1)
    .return ($I1)
.end

.sub main :main
    .param pmc argv
    .local pmc results, nodes
    .local int games, lead, total_lead
    games = argv[1]
    $P0 = box 777
    set_global "seed", $P0
    nodes = box 0
    set_global "nodes", nodes
    $P0 = integers("-11 -10 -9 -1 1 9 10 11")
    set_global "steps", $P0
    $P0 = square_weights()
    set_global "weights", $P0
    results = integers("0 0 0")
    total_lead = 0
GAME:
    lead = play_game()
    add total_lead, lead
    cmp $I0, lead, 0
    inc $I0
    $I1 = results[$I0]
    inc $I1
    results[$I0] = $I1
    dec games
    gt games, 0, GAME
    $S0 = sprintf "white %d, drawn %d, black %d", results
    say $S0
    print "black's total lead "
    say total_lead
    print "positions searched "
    say nodes
.end
