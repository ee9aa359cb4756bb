.sub main :main
    say 'Hello'
.end
