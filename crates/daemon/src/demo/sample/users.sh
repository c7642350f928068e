# Prints the users.
while read -r name; do
    echo "$name"
done < users.txt
