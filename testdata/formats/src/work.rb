# Burns CPU in one method.
def spin(seconds)
  stop = Time.now + seconds
  count = 0
  count += 1 while Time.now < stop
end

spin(0.4)
