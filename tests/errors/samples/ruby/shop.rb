require "logger"

def total(cart)
  cart[:items].sum
end

def checkout
  total({})
rescue NoMethodError
  raise ArgumentError, "checkout failed"
end

case ARGV[0]
when "crash" then total({})
when "cause" then checkout
when "logger"
  begin
    total({})
  rescue => error
    Logger.new($stdout).error(error)
  end
end
