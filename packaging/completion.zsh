#compdef @COMMANDS@
# Completion of grabar's commands in zsh, which asks them: see cmd/cli/options.h.
local -a lines offers
local failed=1

lines=("${(@f)$(${(Q)words[1]/#\~\//$HOME/} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" \
    </dev/null 2>/dev/null)}")
[[ $PREFIX == --*=* ]] && compset -P '--[^=]#='

# A word, then a colon and its help if it has any.
offers=("${(@)${(@)lines[2,-1]%$'\t'}/$'\t'/:}")
_describe grabar offers && failed=0
if [[ $lines[1] != words ]]; then
    # The second try is for LAYER=PATH.
    { _files || { compset -P '*=' && _files } } && failed=0
fi
return failed
