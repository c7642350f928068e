expect "ada brian chen dara emil fatima grace"
