// Your own module requires netdrill here, and replaces it with your clone. In this checkout, go.work stands in for that.
module example.com/own-scenario

go 1.26.0
