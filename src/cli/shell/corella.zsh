#compdef corella
# @FUNCTIONS@

_corella() {
    local -a names=(@COMMANDS@)
    if (( CURRENT > 2 && ${names[(Ie)$words[2]]} )); then
        _corella_command "$@"
        return
    fi
    local result=1
    (( CURRENT == 2 )) && _corella_command_commands && result=0
    _corella_file "$@" && result=0
    return result
}

if [[ $funcstack[1] == _corella ]]; then
    _corella "$@"
else
    compdef _corella corella
fi
