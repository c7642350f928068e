# Runs every file in tests/.
status=0

# expect NAMES [ARGUMENT]: users.sh prints these names.
expect() {
    got=$(echo $(sh users.sh $2))
    if [ "$got" = "$1" ]; then
        echo "ok   users.sh $2"
    else
        echo "FAIL users.sh $2: expected '$1', got '$got'"
        status=1
    fi
}

for file in tests/*.sh; do
    . "./$file"
done
exit $status
